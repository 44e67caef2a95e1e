// Package doctor reports what YesMan finds and what works, in a form fit for a
// bug report: no token, command or conversation title. It answers no prompt.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"yesman/internal/api"
	"yesman/internal/api/socket"
	"yesman/internal/app/instance"
	"yesman/internal/config"
	"yesman/internal/hook"
	"yesman/internal/platform/autostart"
	"yesman/internal/platform/desktop"
	"yesman/internal/platform/paths"
	"yesman/internal/secret"
	"yesman/internal/ui/notify"
	"yesman/internal/ui/text"
	"yesman/lsclient"
)

// Report is a diagnosis.
type Report struct {
	Text string
	// Healthy is false if something keeps prompts from being answered.
	Healthy bool
}

type examination struct {
	text    strings.Builder
	home    string
	healthy bool
}

// Examine looks at a machine, with or without a running app.
func Examine(ctx context.Context, machine lsclient.Machine, dirs paths.Dirs, version string) Report {
	home, _ := os.UserHomeDir() // Without it, paths are merely shown whole.
	e := &examination{home: home, healthy: true}
	e.text.WriteString(heading(version))
	e.antigravity(ctx, machine)
	e.terminalAgents(hook.Local(dirs), currentFolder())
	e.app(ctx, dirs)
	e.desktop(ctx)
	e.files(dirs)
	e.checkpoints(ctx, dirs)
	return Report{Text: e.text.String(), Healthy: e.healthy}
}

func heading(version string) string {
	return fmt.Sprintf("YesMan %s on %s/%s\n", version, runtime.GOOS, runtime.GOARCH)
}

func (e *examination) section(title string) { fmt.Fprintf(&e.text, "\n%s\n", text.Line(title, 0)) }

func (e *examination) line(mark, subject, finding string) {
	if separator := string(filepath.Separator); len(e.home) > len(`C:\`) { // Errors quote paths, and those the user's name.
		finding = strings.ReplaceAll(finding, e.home+separator, "~"+separator)
	}
	fmt.Fprintf(&e.text, "  %-5s %-16s %s\n", mark, subject, text.Line(finding, 0))
}

func (e *examination) ok(subject, finding string)   { e.line("ok", subject, finding) }
func (e *examination) note(subject, finding string) { e.line("note", subject, finding) }
func (e *examination) warn(subject, finding string) { e.line("WARN", subject, finding) }

func (e *examination) fail(subject, finding string) {
	e.healthy = false
	e.line("FAIL", subject, secret.Mask(finding))
}

func (e *examination) path(path string) string { return paths.Abbreviate(path, e.home) }

func (e *examination) antigravity(ctx context.Context, machine lsclient.Machine) {
	scan, err := machine.Scan(ctx)
	e.section("Antigravity")
	if scope := os.Getenv(lsclient.ScopeVariable); scope != "" {
		e.note("scope", "only descendants of process "+scope+" are looked at, as "+lsclient.ScopeVariable+" is set")
	}
	switch {
	case err != nil:
		e.fail("servers", err.Error()+". If YesMan runs in a sandbox, start it outside.")
	case len(scan.Servers) > 0:
		e.ok("servers", fmt.Sprintf("%d found", len(scan.Servers)))
	case len(scan.Remotes) > 0:
		e.note("servers", "none found on this system")
	case scan.AppRunning:
		e.fail("servers", lsclient.NoServerAdvice)
	default:
		e.note("servers", "none found. Start Antigravity as this user. For a WSL or SSH window, run 'yesman run --headless' on that side.")
	}
	for _, remote := range scan.Remotes {
		e.warn("remote window", remote.Advice())
	}
	e.note("unasked commands", "With its default settings Antigravity runs most commands without asking: in its sandbox, in auto mode, and by its allow rules. "+lsclient.UnaskedAdvice)
	e.note("message and stop", "These calls, which Away, Continue and Stop make, have never met a live Antigravity. "+
		"If one fails or has no visible effect, you are told, and the running app lists it as a problem below.")
	inspections := make([]lsclient.Inspection, len(scan.Servers))
	var inspecting sync.WaitGroup
	for i, process := range scan.Servers {
		inspecting.Go(func() { inspections[i] = lsclient.Inspect(ctx, machine, process) })
	}
	inspecting.Wait()
	for i, process := range scan.Servers {
		e.server(process, inspections[i])
	}
}

func (e *examination) server(process lsclient.Process, found lsclient.Inspection) {
	e.section("Server " + process.String())
	if process.TokenSource != "" {
		e.ok("token", "from "+process.TokenSource)
	}
	if len(found.Addresses) > 0 {
		e.ok("ports", strings.Trim(fmt.Sprint(found.Addresses), "[]"))
	}
	if found.Transport != "" {
		e.ok("transport", fmt.Sprintf("%s on port %d", found.Transport, found.Address.Port()))
		e.stream("summary stream", found.SummaryStream)
		e.stream("step stream", found.ConversationStream)
		e.ok("conversations", fmt.Sprintf("%d, of which %d running", found.Conversations, found.Running))
		if len(found.Folders) == 0 {
			e.note("workspaces", "it reports none open; its conversations name their own")
		}
		for _, path := range found.Folders {
			e.ok("workspace", e.path(path))
		}
	}
	if found.Err != nil && process.InTerminal() {
		e.note("cannot serve", "this agy does not answer, so its prompts stay in its terminal")
	} else if found.Err != nil {
		e.fail("cannot serve", lsclient.Explain(found.Err))
	}
}

func (e *examination) stream(subject string, state lsclient.StreamState) {
	if state == lsclient.StreamWorks {
		e.ok(subject, string(state))
	} else {
		e.note(subject, string(state)+"; polling covers for it")
	}
}

func (e *examination) app(ctx context.Context, dirs paths.Dirs) {
	e.section("YesMan")
	status, err := socket.Client{RunDir: dirs.Run}.Status(ctx)
	switch {
	case errors.Is(err, instance.ErrNotRunning):
		e.note("app", "not running, so nothing is accepted. Start it with 'yesman'.")
	case err != nil:
		e.fail("app", "it does not respond. End its process and start it again.")
	case status.Simulated:
		e.note("app", "only the demo is running, so nothing real is accepted. End it with 'yesman quit', then start 'yesman'.")
	default:
		report := e.ok
		if status.State == api.Error {
			report = e.fail
		}
		report("app", fmt.Sprintf("running, state %s, %s", status.State, text.Count(len(status.Workspaces), "workspace")))
	}
	for _, problem := range status.Problems {
		e.note("problem", problem)
	}
}

func (e *examination) desktop(ctx context.Context) {
	e.section("Desktop")
	if err := desktop.Check(); err != nil {
		e.note("tray host", err.Error()+". YesMan runs headless here: use 'yesman status'.")
		e.note("notifications", "none without a desktop. Set on_attention to be told another way.")
	} else {
		e.result("tray host", "present", desktop.TrayHost())
		server, err := notify.Check(ctx)
		e.result("notifications", server, err)
	}
	if enabled, err := autostart.Enabled(); enabled || err != nil {
		e.result("launch at login", "on", err)
	} else {
		e.note("launch at login", "off. Switch it on with 'yesman autostart on'.")
	}
}

func (e *examination) result(subject, finding string, err error) {
	if err != nil {
		e.warn(subject, secret.Mask(err.Error()))
	} else {
		e.ok(subject, finding)
	}
}

func (e *examination) files(dirs paths.Dirs) {
	e.section("Files")
	switch settings, err := config.Load(dirs.ConfigFile()); {
	case err != nil:
		e.fail("settings", err.Error()+". Mend it with 'yesman config edit'.")
	case !settings.Guard.Enabled:
		e.note("settings", e.path(dirs.ConfigFile())+", with the guard off")
	default:
		e.ok("settings", e.path(dirs.ConfigFile()))
	}
	e.stateFolder(dirs)
	e.line("", "history", e.path(dirs.State))
	e.line("", "log", e.path(dirs.LogFile()))
}
