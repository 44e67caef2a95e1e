package tray

import (
	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/ui/text"
)

const (
	lowQuota     = 0.4
	veryLowQuota = 0.2
)

// mayHaveQuota is false while terminal agents work alone, as only Antigravity tells its quota.
func mayHaveQuota(s api.Status) bool { return !s.Serving || s.Servers > 0 || len(s.Quota) > 0 }

func quotaItems(view View) []item {
	items := []item{{label: "Refresh", action: send(api.Request{Action: api.RefreshQuota})}, separator, {label: "Unknown", hidden: len(view.Quota) > 0}}
	for _, quota := range view.Quota {
		items = append(items, item{label: text.Line(quota.Name, maxLineLength) + ": " + quota.Describe(view.Now) + quotaMark(quota)})
	}
	return items
}

func quotaMark(quota agent.Quota) string {
	switch {
	case quota.Remaining == nil || *quota.Remaining >= lowQuota:
		return ""
	case *quota.Remaining >= veryLowQuota:
		return "  ▽ low"
	}
	return "  ⚠ very low"
}

func lowestQuotaMark(quotas []agent.Quota) string {
	var lowest agent.Quota
	for _, quota := range quotas {
		if quota.Remaining != nil && (lowest.Remaining == nil || *quota.Remaining < *lowest.Remaining) {
			lowest = quota
		}
	}
	return quotaMark(lowest)
}
