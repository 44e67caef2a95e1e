package agent

import (
	"fmt"
	"time"

	"yesman/internal/ui/text"
)

// Quota is one limit on the use of models. It has the keys of "yesman quota --json".
type Quota struct {
	Name      string     `json:"name"`
	Remaining *float64   `json:"remaining"` // from 0 to 1; nil if unknown
	Resets    *time.Time `json:"resets"`    // nil if unknown
}

// UsedUp reports whether nothing is known to remain.
func (q Quota) UsedUp() bool { return q.Remaining != nil && *q.Remaining <= 0 }

// Describe words what remains: "25% left, resets in 2 h".
func (q Quota) Describe(now time.Time) string {
	words := "unknown"
	if q.Remaining != nil {
		// Rounded down, so that a figure never promises more than there is.
		words = fmt.Sprintf("%d%% left", int(*q.Remaining*100+1e-6))
	}
	if q.Resets != nil && q.Resets.After(now) {
		words += ", resets in " + text.Duration(max(q.Resets.Sub(now), time.Minute))
	}
	return words
}
