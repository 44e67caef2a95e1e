package wording

import (
	"yesman/assets"
	"yesman/internal/api"
)

// Icons has each state's icon, for the tray and the page's tab.
var Icons = map[api.State]assets.Icon{
	api.NoAntigravity: assets.NoAntigravity, api.On: assets.On, api.Paused: assets.Paused, api.NeedsYou: assets.NeedsYou, api.Error: assets.Error,
}
