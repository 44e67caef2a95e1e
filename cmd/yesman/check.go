package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"yesman/internal/config"
	"yesman/internal/guard"
	"yesman/internal/hook"
	"yesman/internal/platform/paths"
	"yesman/internal/policy"
	"yesman/internal/ui/text"
)

type checkFlags struct {
	shell, workspace, cwd, home string
	jsonl, textOnly             bool
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check (COMMAND | --jsonl)",
		Short: "Say whether the guard would hold a command",
		Long: `Say whether the guard, with your settings, would hold a command. It runs nothing
and needs no running app. It looks at the disk and reads the scripts that the
command runs, if the workspace is on this machine. The exit status is 1 for a hold.

With --jsonl it reads {"command":"…","shell":"posix"} a line, and prints
{"verdict":"accept|hold","rule":"…","reason":"…","writes":true} for each.
"writes" is false if the command surely only reads. A line that is not of that
form gets a hold; only then is the exit status 1.`,
		Example: `  yesman check 'rm -rf ~/Documents'
  yesman check --shell cmd --workspace 'D:\work\app' 'rd /s /q D:\'
  yesman check --jsonl < commands.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.jsonl && len(args) != 0 || !flags.jsonl && len(args) != 1 {
				return usageError(errors.New("give one command, in quotes, or --jsonl"))
			}
			checker, err := flags.checker()
			switch {
			case err != nil:
				return err
			case flags.jsonl:
				return checker.checkLines(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
			}
			return printVerdict(cmd, checker.check(cmd.Context(), args[0], checker.shell).Verdict)
		},
	}
	cmd.Flags().StringVar(&flags.shell, "shell", "", "the `shell`: posix, powershell or cmd (default: the usual one for the workspace's paths)")
	cmd.Flags().StringVar(&flags.workspace, "workspace", "", "the workspace `folder` (default: that of --cwd, or the current one)")
	cmd.Flags().StringVar(&flags.cwd, "cwd", "", "the `folder` in which it would run (default: the workspace)")
	cmd.Flags().StringVar(&flags.home, "home", "", "the home `folder` (default: yours)")
	cmd.Flags().BoolVar(&flags.jsonl, "jsonl", false, "check a command a line from standard input")
	cmd.Flags().BoolVar(&flags.textOnly, "text-only", false, "judge the text alone, without a look at the disk")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; if that is part of the command, put the whole command in quotes", err)
	})
	completeFlag(cmd, "shell", []string{"posix", "powershell", "cmd"})
	return cmd
}

type checker struct {
	shell    guard.Shell
	dirs     guard.Dirs
	settings config.Guard
	disk     guard.Disk

	checkpointed bool
}

func (f checkFlags) checker() (checker, error) {
	shell, err := parseShell(f.shell, "")
	if err != nil {
		return checker{}, usageError(err)
	}
	own, err := paths.Locate()
	if err != nil {
		return checker{}, err
	}
	settings, err := config.Load(own.ConfigFile())
	if err != nil {
		return checker{}, err
	}
	cwd, home := surroundings()
	absolute := func(path string) string {
		path, _ = absolutePath(path, cwd, home)
		return path
	}
	workspace := absolute(cmp.Or(f.workspace, f.cwd, "."))
	guarding := settings.For(workspace).Guard
	query := policy.DirsQuery{
		Folders: []string{workspace}, AlsoInside: guarding.AlsoInside,
		Cwd: absolute(cmp.Or(f.cwd, workspace)), Home: absolute(cmp.Or(f.home, homeInStyleOf(workspace, home))),
	}
	if f.workspace == "" {
		query.Folders = nil // The folder stands in, as for Global, unless it is home or above.
	}
	finder := policy.DirsFinder{Own: append(own.All(), hook.Local(own).Files()...)}
	c := checker{shell: shell, dirs: finder.Current(query), settings: guarding}
	c.checkpointed = settings.For(workspace).Undo.Enabled && guarding.Policy.Applies(guard.Unsaved)
	if !f.textOnly {
		c.disk = guard.LocalDisk()
	}
	return c, nil
}

// homeInStyleOf lets another system's commands be checked without --home.
func homeInStyleOf(workspace, home string) string {
	switch {
	case paths.IsWindows(workspace) == paths.IsWindows(home):
		return home
	case paths.IsWindows(workspace):
		return `C:\Users\` + filepath.Base(home)
	}
	return "/home/" + filepath.Base(home)
}

func parseShell(name string, otherwise guard.Shell) (guard.Shell, error) {
	if name == "" {
		return otherwise, nil
	}
	shell, known := guard.ShellNamed(name)
	if !known {
		return "", fmt.Errorf("unknown shell %q; use posix, powershell or cmd", name)
	}
	return shell, nil
}

func (c checker) check(ctx context.Context, command string, shell guard.Shell) guard.Report {
	request := guard.Request{Command: command, Shell: shell, Dirs: c.dirs, Disk: c.disk, Checkpointed: c.checkpointed}
	report := guard.Examine(ctx, request, c.settings.Policy)
	if !c.settings.Enabled {
		report.Verdict = guard.Verdict{}
	}
	return report
}

func printVerdict(cmd *cobra.Command, verdict guard.Verdict) error {
	if !verdict.Hold {
		return say(cmd, "accept")
	}
	fmt.Fprintf(cmd.OutOrStdout(), "hold (%s): %s\n  | %s\n", verdict.Rule, text.Line(verdict.Reason, 0), text.Line(verdict.Part, 200))
	return exitError{status: exitFailed}
}

type verdictLine struct {
	Verdict string     `json:"verdict"`
	Rule    guard.Rule `json:"rule"`
	Reason  string     `json:"reason"`
	Writes  bool       `json:"writes"`
}

// checkLines prints a verdict for each line, a bad one too, so that input and
// output stay side by side. It returns the first bad line's error.
func (c checker) checkLines(ctx context.Context, in io.Reader, out io.Writer) (firstBad error) {
	lines := bufio.NewReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop))) // Windows PowerShell writes UTF-16.
	for number, readErr := 1, error(nil); !errors.Is(readErr, io.EOF); number++ {
		var line []byte
		line, readErr = lines.ReadBytes('\n')
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return readErr
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		report, err := c.checkLine(ctx, line)
		if err != nil {
			err = fmt.Errorf("line %d: %w", number, err)
			report = guard.Report{Verdict: guard.Verdict{Hold: true, Rule: guard.Unreadable, Reason: err.Error()}, Writes: true}
			firstBad = cmp.Or(firstBad, err)
		}
		result := verdictLine{"accept", report.Rule, report.Reason, report.Writes}
		if report.Hold {
			result.Verdict = "hold"
		}
		if err := text.WriteJSON(out, result); err != nil {
			return err
		}
	}
	return firstBad
}

func (c checker) checkLine(ctx context.Context, line []byte) (guard.Report, error) {
	var request struct {
		Command *string `json:"command"`
		Shell   string  `json:"shell"`
	}
	err := json.Unmarshal(line, &request)
	if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return guard.Report{}, fmt.Errorf("it is not JSON: %w", err)
	}
	if err != nil || request.Command == nil {
		return guard.Report{}, errors.New(`it is not of the form {"command":"…","shell":"posix"}`)
	}
	shell, err := parseShell(request.Shell, c.shell)
	return c.check(ctx, *request.Command, shell), err
}
