package demo

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/lsclient/lspb"
)

func quota() *lspb.QuotaSummary {
	bucket := func(window string, remaining float32, resetsIn time.Duration) *lspb.QuotaSummaryBucket {
		return &lspb.QuotaSummaryBucket{
			Window: window, ResetTime: timestamppb.New(time.Now().Add(resetsIn)),
			Remaining: &lspb.QuotaSummaryBucket_RemainingFraction{RemainingFraction: remaining},
		}
	}
	return &lspb.QuotaSummary{Groups: []*lspb.QuotaSummaryGroup{
		{DisplayName: "Gemini Models", Buckets: []*lspb.QuotaSummaryBucket{bucket("5h", 0.57, 3*time.Hour), bucket("weekly", 0.92, 140*time.Hour)}},
		{DisplayName: "Claude and GPT models", Buckets: []*lspb.QuotaSummaryBucket{bucket("5h", 0.16, 80*time.Minute), bucket("weekly", 0.34, 50*time.Hour)}},
	}}
}
