package hook

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"yesman/internal/agent"
	"yesman/internal/app/instance"
	"yesman/internal/config"
	"yesman/internal/platform/crash"
	"yesman/internal/platform/deadline"
	"yesman/internal/platform/paths"
	"yesman/internal/policy"
)

const (
	maxPayload = 64 << 20
	// drainTime bounds the reading of a payload that is too large. An agent whose write fails may run the command.
	drainTime = 3 * time.Second
	// responseTime is how long the app may take to show that it has a call, and newsTime that it has any other event.
	responseTime = 15 * time.Second
	newsTime     = 5 * time.Second
)

// Process is what one run of the hook has to work with.
type Process struct {
	Dirs           paths.Dirs
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run answers the event on standard input, and returns the exit status.
func Run(ctx context.Context, name agent.Name, p Process) int {
	d, err := dialectOf(name)
	if err != nil {
		fmt.Fprintln(p.Stderr, "yesman:", err)
		return 1 // With 2, an agent would block every call.
	}
	c := caller{dialect: d, Setup: userSetup(p.Dirs)}
	var event Event
	var verdict Verdict
	if err := crash.Catch(func() {
		event, verdict = c.read(ctx, p.Stdin)
		if verdict.Decision == "" && event.Kind != "" {
			verdict = c.decide(ctx, event)
		}
	}); err != nil {
		verdict = unanswered(event, "YesMan failed on this call, so it was not run: "+err.Error())
	}
	out := d.encode(event, verdict)
	if text := out.reply.text(); text != "" {
		_, _ = io.WriteString(p.Stdout, text) // If this fails, nobody is left to tell.
	}
	if out.stderr != "" {
		fmt.Fprintln(p.Stderr, out.stderr)
	}
	return out.status
}

// caller is the hook's process.
type caller struct {
	dialect
	Setup
}

func (c caller) read(ctx context.Context, stdin io.Reader) (Event, Verdict) {
	payload, err := io.ReadAll(io.LimitReader(stdin, maxPayload+1))
	if len(payload) > maxPayload {
		_, _ = deadline.Within(ctx, drainTime, func(context.Context) (int64, error) { return io.Copy(io.Discard, stdin) })
		return Event{Kind: Before}, deny("This call is larger than 64 MiB, which is more than YesMan reads. Split it into smaller ones.")
	}
	if err != nil {
		return Event{Kind: Unknown, Text: err.Error()}, Verdict{}
	}
	event := c.understand(payload, c.Setup)
	event.Caller = os.Getppid()
	return event, Verdict{}
}

// understand decodes a payload, and makes an Unknown event of one that lacks what its kind needs.
func (d dialect) understand(payload []byte, s Setup) Event {
	e, err := d.decode(bytes.TrimPrefix(payload, []byte("\uFEFF")), s)
	switch {
	case err != nil || e.Kind == "":
	case e.Session == "" || len(e.Session)+len(e.Parent) > maxLine:
		err = errors.New("it names no session")
	case e.Kind == Before && e.Call.Kind != agent.KindCommand && e.Call.Kind != agent.KindFileEdit:
		err = unknown("tool", e.Call.Text)
	case e.Kind == Before && (e.Call.Text == "" || e.Call.Cwd == ""):
		err = errors.New("its call names no command, file or directory")
	}
	if err != nil {
		return Event{Kind: Unknown, Text: cut(err.Error(), maxLine)}
	}
	if e.Kind != Before && e.Kind != Asks {
		e.Call.Diff = nil
		e.Call.NewText = ""
	}
	return e
}

// unanswered is the verdict for an event whose answer has been lost.
func unanswered(e Event, reason string) Verdict {
	if e.Kind == Before || e.Kind == Asks {
		return deny(reason)
	}
	return Verdict{}
}

var (
	errNotServed = errors.New("no app serves hooks")
	errAppEnded  = errors.New("the app ended")
)

func (c caller) decide(ctx context.Context, e Event) Verdict {
	verdict, err := c.askApp(ctx, e)
	switch {
	case errors.Is(err, errNotServed):
		return c.decideAlone(ctx, e)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return unanswered(e, timedOutReason)
	case err != nil:
		return unanswered(e, appEndedReason)
	}
	return verdict
}

// askApp makes one round trip, without the goroutines of an HTTP client.
func (c caller) askApp(ctx context.Context, e Event) (verdict Verdict, err error) {
	wait := newsTime
	if e.Kind == Before {
		wait = responseTime
	}
	conn, err := instance.Dial(ctx, c.Dirs.Run)
	if err != nil {
		return Verdict{}, errNotServed
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(wait))
	response, err := post(conn, Route+string(c.Agent), e)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded): // An app that hangs must not hold the agent up for good.
		return Verdict{}, errNotServed
	case err != nil:
		return Verdict{}, errAppEnded
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK { // It is the demo, or an older version.
		return Verdict{}, errNotServed
	}
	_ = conn.SetDeadline(time.Now().Add(patience + time.Minute))
	err = json.NewDecoder(response.Body).Decode(&verdict)
	return verdict, err
}

func post(conn net.Conn, route string, e Event) (*http.Response, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return nil, err
	}
	request, err := http.NewRequest(http.MethodPost, "http://yesman"+route, &body)
	if err != nil {
		return nil, err
	}
	request.Close = true
	writeErr := request.Write(conn)
	// An app that refuses an event may do so before it has read all of it.
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		return nil, cmp.Or(writeErr, err)
	}
	return response, nil
}

const notRunningNotice = "YesMan is not running, so nothing is being saved for undo. Start it with 'yesman'."

// decideAlone never accepts, and keeps what the guard holds from running unasked.
func (c caller) decideAlone(ctx context.Context, e Event) (verdict Verdict) {
	switch e.Kind {
	case Unknown:
		c.logAlone(e)
		return Verdict{}
	case Before:
		verdict = c.judge(ctx, e)
	case Ended:
		_ = os.Remove(toldFile(c.Dirs, e.Session))
	}
	markSeen(c.Dirs, c.Agent, time.Now())
	if e.Kind != Before && e.Kind != Message {
		return verdict
	}
	wasTold := mark(toldFile(c.Dirs, cmp.Or(e.Parent, e.Session)))
	if !wasTold {
		verdict.Notice = notRunningNotice
	}
	return verdict
}

func (c caller) judge(ctx context.Context, e Event) Verdict {
	settings, err := config.Load(c.Dirs.ConfigFile())
	if err != nil { // The defaults still hold what destroys things.
		settings = config.Defaults()
	}
	conversation := agent.Conversation{
		ID: e.Session, Process: agentProcess(e.Caller).id,
		Folders: []string{cmp.Or(e.Workspace, c.startFolder(e.Transcript), e.Call.Cwd)},
	}
	prompt := e.Call.prompt()
	prompt.Passable = true
	alone := policy.Alone{Agent: c.Agent, Settings: &settings, Home: c.Home, Own: append(c.Dirs.All(), c.Files()...)}
	held := policy.JudgeAlone(ctx, prompt, conversation, alone)
	switch {
	case !held.Hold:
		return Verdict{}
	case e.CanAsk:
		return Verdict{Decision: Ask, Reason: heldReason(held.Reason)}
	}
	return deny(heldReason(held.Reason) + " YesMan is not running, so nobody can approve it. Do not work around this. " +
		"Tell the person to start YesMan with 'yesman' and have you try again, or to do it themselves.")
}

func (c caller) logAlone(e Event) {
	_ = os.MkdirAll(c.Dirs.State, 0o700)
	file, err := os.OpenFile(c.Dirs.LogFile(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	const maxLog = 8 << 20 // Only the app starts a new file.
	if info, err := file.Stat(); err == nil && info.Size() < maxLog {
		logUnknown(slog.New(slog.NewTextHandler(file, nil)), c.Agent, e)
	}
}

func logUnknown(log *slog.Logger, name agent.Name, e Event) {
	log.Warn("a hook's payload got no opinion", "agent", name, "cause", e.Text)
}
