package watcher_test

import (
	"context"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
	"yesman/lsclient/sim/recorded"
)

func (w *world) expectQuota(quotas []agent.Quota, now time.Time, want ...string) {
	w.Helper()
	var got []string
	for _, quota := range quotas {
		got = append(got, quota.Name+" = "+quota.Describe(now))
	}
	expect(w, "quota", got, want...)
}

func remaining(fraction float32) *lspb.QuotaSummary {
	return &lspb.QuotaSummary{Buckets: []*lspb.QuotaSummaryBucket{
		{DisplayName: "Gemini", Remaining: &lspb.QuotaSummaryBucket_RemainingFraction{RemainingFraction: fraction}},
	}}
}

func TestTheRecordedQuota(t *testing.T) {
	inWorld(t, "", func(w *world) {
		w.serve(sim.Faults{}).SetQuota(recorded.Quota())
		w.expectQuota(w.RefreshQuota(context.Background()), time.Date(2026, 7, 22, 16, 47, 0, 0, time.UTC),
			"Gemini Models: Weekly Limit = 91% left, resets in 6 d",
			"Gemini Models: Five Hour Limit = 56% left, resets in 1 h",
			"Claude and GPT models: Weekly Limit = 100% left, resets in 6 d 20 h",
			"Claude and GPT models: Five Hour Limit = 25% left, resets in 1 h")
	})
}

func TestTheIDEsQuotaTellsUsedUpFromUnknown(t *testing.T) {
	inWorld(t, "", func(w *world) {
		now := time.Now()
		w.start(sim.Options{Generation: sim.LaterIDE}).SetModels(
			&lspb.ClientModelConfig{Label: "a", QuotaInfo: &lspb.QuotaInfo{RemainingFraction: 0.29}},
			&lspb.ClientModelConfig{Label: "b", QuotaInfo: &lspb.QuotaInfo{ResetTime: timestamppb.New(now.Add(time.Hour))}},
			&lspb.ClientModelConfig{Label: "c", QuotaInfo: &lspb.QuotaInfo{ResetTime: timestamppb.New(now.Add(-time.Hour))}},
			&lspb.ClientModelConfig{Label: "d"})
		w.wait(soon)
		w.expectQuota(w.Status().Quota, now, "a = 29% left", "b = 0% left, resets in 1 h", "c = unknown", "d = unknown")
	})
}

func TestAQuotaThatRunsOutDuringARunIsToldOnce(t *testing.T) {
	inWorld(t, `poll_interval = "10s"`, func(w *world) {
		s := w.serve(sim.Faults{})
		s.SetQuota(remaining(0.1))
		w.wait(2 * time.Minute)
		s.SetQuota(remaining(0))
		w.wait(2 * time.Minute)
		w.expectQuota(w.Status().Quota, time.Now(), "Gemini = 0% left")

		s.SetFaults(sim.Faults{Calls: map[sim.Method]sim.Fault{sim.QuotaSummary: sim.Hang, sim.UserStatus: sim.Refuse}})
		w.wait(2 * time.Minute)
		w.play(s, "a", command("undisturbed"))
		w.expectAnswers(s, "undisturbed")
		w.expectQuota(w.Status().Quota, time.Now(), "Gemini = unknown")
		w.expectState(api.On)

		s.SetFaults(sim.Faults{})
		w.wait(2 * time.Minute)
		told := w.interruptions()
		w.check(len(told) == 1 && told[0].Kind == history.KindQuota, "the person was told %+v", told)
	})
}
