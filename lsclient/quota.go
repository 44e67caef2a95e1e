package lsclient

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
)

func windowName(window string) string {
	switch window {
	case "5h":
		return "Five Hour Limit"
	case "weekly":
		return "Weekly Limit"
	}
	return window
}

// Quota reads the five-hour and weekly limits or, from the IDE, which lacks
// them, each model's. With fresh set, the server is asked not to use its cache.
func (s *Server) Quota(ctx context.Context, fresh bool) ([]agent.Quota, error) {
	quotas, err := s.bucketQuotas(ctx, fresh)
	if len(quotas) == 0 {
		quotas, err = s.modelQuotas(ctx)
	}
	s.quotaFaults.note("", err)
	return quotas, err
}

func (s *Server) bucketQuotas(ctx context.Context, fresh bool) (quotas []agent.Quota, err error) {
	err = s.call(ctx, func(ctx context.Context, l *link) error {
		reply, err := l.client().RetrieveUserQuotaSummary(ctx, &lspb.RetrieveUserQuotaSummaryRequest{ForceRefresh: fresh})
		quotas = quotasOfBuckets(reply.GetResponse())
		return err
	})
	return quotas, err
}

func (s *Server) modelQuotas(ctx context.Context) (quotas []agent.Quota, err error) {
	err = s.call(ctx, func(ctx context.Context, l *link) error {
		reply, err := l.client().GetUserStatus(ctx, &lspb.GetUserStatusRequest{
			Metadata: &lspb.Metadata{IdeName: productPrefix, ExtensionName: productPrefix, Locale: "en"},
		})
		quotas = quotasOfModels(reply.GetUserStatus().GetCascadeModelConfigData().GetClientModelConfigs())
		return err
	})
	return quotas, err
}

func quotasOfBuckets(summary *lspb.QuotaSummary) []agent.Quota {
	var quotas []agent.Quota
	for _, group := range slices.Concat(summary.GetGroups(), []*lspb.QuotaSummaryGroup{{Buckets: summary.GetBuckets()}}) {
		for _, bucket := range group.GetBuckets() {
			if bucket.GetDisabled() {
				continue
			}
			name := cmp.Or(bucket.GetDisplayName(), windowName(bucket.GetWindow()), bucket.GetBucketId())
			quota := agent.Quota{
				Name:   strings.Join(appendText(nil, group.GetDisplayName(), name), ": "),
				Resets: optionalTime(timeOf(bucket.GetResetTime())),
			}
			switch remaining := bucket.GetRemaining().(type) {
			case *lspb.QuotaSummaryBucket_RemainingFraction:
				quota.Remaining = fraction(remaining.RemainingFraction)
			case *lspb.QuotaSummaryBucket_RemainingAmount:
				if remaining.RemainingAmount == 0 { // Any other amount is of an unknown whole.
					quota.Remaining = fraction(0)
				}
			}
			quotas = append(quotas, quota)
		}
	}
	return quotas
}

func quotasOfModels(models []*lspb.ClientModelConfig) []agent.Quota {
	var quotas []agent.Quota
	for _, model := range models {
		if model.GetDisabled() {
			continue
		}
		resets := timeOf(model.GetQuotaInfo().GetResetTime())
		quota := agent.Quota{Name: model.GetLabel(), Resets: optionalTime(resets)}
		// Zero is left off the wire, so only a coming reset tells used up from unknown.
		if remaining := model.GetQuotaInfo().GetRemainingFraction(); remaining > 0 || resets.After(time.Now()) {
			quota.Remaining = fraction(remaining)
		}
		quotas = append(quotas, quota)
	}
	slices.SortFunc(quotas, func(a, b agent.Quota) int { return strings.Compare(a.Name, b.Name) })
	return quotas
}

// fraction keeps the digits that a float32 really has.
func fraction(value float32) *float64 {
	if math.IsNaN(float64(value)) {
		return nil
	}
	return new(math.Round(min(max(float64(value), 0), 1)*1e7) / 1e7)
}

func optionalTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
