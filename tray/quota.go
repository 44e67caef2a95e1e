package tray

import (
	"yesman/internal/display"
	"yesman/lsclient"
)

const (
	lowQuota     = 0.4
	veryLowQuota = 0.2
)

func quotaItems(view View) []item {
	items := []item{{label: "Refresh", action: Action{Verb: RefreshQuota}}, separator, {label: "Unknown", hidden: len(view.Quota) > 0}}
	for _, quota := range view.Quota {
		items = append(items, item{label: display.Line(quota.Name, maxLineLength) + ": " + quota.Describe(view.Now) + quotaMark(quota)})
	}
	return items
}

func quotaMark(quota lsclient.Quota) string {
	switch {
	case quota.Remaining == nil || *quota.Remaining >= lowQuota:
		return ""
	case *quota.Remaining >= veryLowQuota:
		return "  ▽ low"
	}
	return "  ⚠ very low"
}

func lowestQuotaMark(quotas []lsclient.Quota) string {
	var lowest lsclient.Quota
	for _, quota := range quotas {
		if quota.Remaining != nil && (lowest.Remaining == nil || *quota.Remaining < *lowest.Remaining) {
			lowest = quota
		}
	}
	return quotaMark(lowest)
}
