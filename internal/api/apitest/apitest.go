// Package apitest has a fake engine, for the tests of what shows a status and sends requests.
package apitest

import (
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync"
	"testing"

	"yesman/internal/api"
	"yesman/internal/api/control"
	"yesman/internal/api/socket"
	"yesman/internal/app/instance"
	"yesman/internal/config"
)

// PageURL is the address that a service from [NewService] gives for the page.
const PageURL = "http://127.0.0.1:1/token/"

// NewService returns a service over a fake engine that shows status. Its
// settings file is in a temporary folder, and NoteUndo and Quit are written down as requests.
func NewService(t testing.TB, status api.Status) (*control.Service, *Engine) {
	engine := &Engine{status: status}
	file := filepath.Join(t.TempDir(), "config.toml")
	return &control.Service{
		Engine: engine, ConfigFile: file,
		Settings: func() config.Settings {
			settings, err := config.Load(file)
			if err != nil {
				return config.Defaults()
			}
			return settings
		},
		Reload:       func() { engine.Update(func(*api.Status) {}) },
		LookAtAgents: func() {},
		Undone:       func() { engine.flip(api.Request{Action: api.NoteUndo}, func(*api.Status) {}) },
		WouldRelease: func(context.Context, config.Settings) []api.Pending { return nil },
		PageURL:      func() (string, error) { return PageURL, nil },
		Quit:         func() { engine.flip(api.Request{Action: api.Quit}, func(*api.Status) {}) },
	}, engine
}

// Serve has service answer the command line for runDir. It ends on a Quit, on stop, or with the test.
func Serve(t testing.TB, service *control.Service, runDir string) (stop func()) {
	t.Helper()
	claim, err := instance.Claim(runDir)
	if err != nil {
		t.Fatal(err)
	}
	ctx, quit := context.WithCancel(t.Context())
	service.Quit = quit
	var serving sync.WaitGroup
	serving.Go(func() {
		defer claim.Release()
		if err := socket.Serve(ctx, service, http.NotFoundHandler(), claim, slog.New(slog.NewTextHandler(t.Output(), nil))); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(serving.Wait)
	return func() { quit(); serving.Wait() }
}
