package e2e

import (
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/lsclient/lspb"
)

func TestQuotaInTheMenuAndOnTheCommandLine(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		d.startTray()
		shop.propose("npm test").awaitAccept()
		d.awaitItem("Quota", "Unknown")
		d.wantIn(d.yesman("quota"), "unknown")
		d.wantIn(d.yesman("quota", "--json"), "[]")

		shop.server.SetQuota(fiveHourQuota(0.25))
		d.wantIn(d.yesman("quota", "--json"), `[{"name":"Gemini: Five Hour Limit","remaining":0.25,"resets":"2100-01-02T03:04:05Z"}]`)
		d.awaitItem("Quota  ▽ low", "Gemini: Five Hour Limit: 25% left")

		shop.server.SetQuota(fiveHourQuota(0))
		d.Click("Quota", "Refresh")
		d.awaitItem("Quota  ⚠ very low", ": 0% left")
		d.wantIn(d.awaitNotification("Quota used up").Body, "Gemini")
	})
}

func fiveHourQuota(remaining float32) *lspb.QuotaSummary {
	bucket := &lspb.QuotaSummaryBucket{
		Window: "5h", ResetTime: timestamppb.New(time.Date(2100, 1, 2, 3, 4, 5, 0, time.UTC)),
		Remaining: &lspb.QuotaSummaryBucket_RemainingFraction{RemainingFraction: remaining},
	}
	return &lspb.QuotaSummary{Groups: []*lspb.QuotaSummaryGroup{{DisplayName: "Gemini", Buckets: []*lspb.QuotaSummaryBucket{bucket}}}}
}
