package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/checkpoint"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

// selectionFlags are how diff, undo and restore choose among the checkpoints.
type selectionFlags struct {
	run              bool
	since, workspace string
}

func (f *selectionFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.run, "run", false, "the checkpoint's whole run, with its edits")
	cmd.Flags().StringVar(&f.since, "since", "", "in the place of ID, all that agents did since this `time`: "+sinceExamples)
	cmd.Flags().StringVar(&f.workspace, "workspace", "", "the workspace for 'last' and --since, by `name` or path")
	cmd.MarkFlagsMutuallyExclusive("run", "since")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && !cmd.Flags().Changed("since") {
			return errors.New("give a checkpoint's id from 'yesman checkpoints', a run's id, 'last', or --since")
		}
		return nil
	}
	cmd.ValidArgsFunction = completeCheckpoint
}

// choice is a selection with the paths as they were typed, which are not yet in it.
type choice struct {
	checkpoint.Selection
	subject checkpoint.Subject
	typed   []string
	// isStray is set if 'last' was taken from a workspace that nothing pointed to.
	isStray bool
}

func (f *selectionFlags) choose(cmd *cobra.Command, store *checkpoint.Store, args []string, force bool) (c choice, err error) {
	c.Run, c.typed = f.run, args
	if cmd.Flags().Changed("since") {
		if c.Since, err = parseSince(f.since, time.Now()); err != nil {
			return c, usageError(err)
		}
	} else {
		c.ID, c.typed = args[0], args[1:]
	}
	if slices.Contains(c.typed, "") { // An unset shell variable must not select everything.
		return c, usageError(errors.New("a path is empty"))
	}
	var isKnown bool
	if c.Workspace, isKnown, err = findWorkspace(store, f.workspace, c.typed); err != nil {
		return c, visibleError(err)
	}
	switch {
	case !c.Since.IsZero() && !isKnown:
		return c, errors.New("this folder has no checkpoints; go to the workspace, or name it with --workspace")
	case strings.EqualFold(c.ID, checkpoint.Last):
		c.isStray = !isKnown
		c.ID, err = c.latest(cmd, store, force)
	}
	if err == nil {
		c.subject, err = store.Describe(cmd.Context(), c.Selection)
	}
	if errors.Is(err, checkpoint.ErrNotFound) {
		err = fmt.Errorf("%w; see 'yesman checkpoints'", err)
	}
	if err == nil && f.workspace != "" && paths.Key(c.subject.Of.Workspace) != paths.Key(c.Workspace) {
		err = fmt.Errorf("%s belongs to %s, and not to %s", c.ID, workspaceLabel(c.subject.Of.Workspace), workspaceLabel(c.Workspace))
	}
	return c, visibleError(err)
}

// findWorkspace returns the workspace that is named, or else that of the first path, or else that of the current folder.
func findWorkspace(store *checkpoint.Store, name string, typed []string) (workspace string, found bool, err error) {
	if name != "" {
		workspace, err = store.WorkspaceNamed(workspaceArgument(name))
		return workspace, err == nil, err
	}
	if len(typed) > 0 {
		workspace, found, err = store.WorkspaceOf(fromHere(typed[0]))
		if found || err != nil {
			return workspace, found, err
		}
	}
	cwd, _ := surroundings()
	return store.WorkspaceOf(cwd)
}

func (c choice) latest(cmd *cobra.Command, store *checkpoint.Store, force bool) (id string, err error) {
	search := checkpoint.Search{Workspace: c.Workspace, Anywhere: c.isStray, Force: force}
	if len(c.typed) == 0 || c.isStray {
		return store.Latest(cmd.Context(), search)
	}
	for _, search.Paths = range readingsOf(c.Workspace, c.typed) {
		id, err = store.Latest(cmd.Context(), search)
		if !errors.Is(err, checkpoint.ErrNotFound) {
			break
		}
	}
	if errors.Is(err, checkpoint.ErrNotFound) && cmd.Name() == "restore" { // It also takes paths that never changed.
		search.Paths = nil
		return store.Latest(cmd.Context(), search)
	}
	return id, err
}

// fromHere gives a path's real folder, but lets a link stand for itself.
func fromHere(typed string) string {
	cwd, home := surroundings()
	full, _ := absolutePath(typed, cwd, home)
	return filepath.Join(paths.Resolve(filepath.Dir(full)), filepath.Base(full))
}

// readingsOf returns the paths as relative to the current folder and to the workspace, the likelier first.
func readingsOf(workspace string, typed []string) [2][]string {
	cwd, _ := surroundings()
	base := paths.Resolve(workspace)
	var here, there []string
	for _, path := range typed {
		here = append(here, fromHere(path))
		if filepath.IsAbs(path) || workspace == "" {
			there = append(there, fromHere(path))
		} else {
			there = append(there, filepath.Join(base, path))
		}
	}
	if paths.Holds(base, paths.Resolve(cwd)) {
		return [2][]string{here, there}
	}
	return [2][]string{there, here}
}

// selectChanges sets the selection's paths. One that has no change is refused, unless it exists and others have one, as after "src/*".
// With anyChange, the selection takes back other people's changes too.
func (c *choice) selectChanges(cmd *cobra.Command, store *checkpoint.Store, anyChange bool) error {
	if len(c.typed) == 0 {
		return nil
	}
	readings := readingsOf(c.subject.Of.Workspace, c.typed)
	changed, err := c.changedPaths(cmd, store, slices.Concat(readings[0], readings[1]), anyChange)
	if err != nil {
		return visibleError(err)
	}
	var unchanged, unknown []string
	for i, typed := range c.typed {
		candidates := []string{readings[0][i], readings[1][i]}
		at := slices.IndexFunc(candidates, func(candidate string) bool {
			return slices.ContainsFunc(changed, func(path string) bool { return paths.Holds(candidate, path) })
		})
		switch existing := slices.IndexFunc(candidates, pathExists); {
		case at >= 0:
			c.Paths = append(c.Paths, candidates[at])
		case existing >= 0 && anyChange:
			c.Paths = append(c.Paths, candidates[existing])
		case existing >= 0:
			unchanged = append(unchanged, typed)
		default:
			unknown = append(unknown, typed)
		}
	}
	if len(unknown) == 0 && len(c.Paths) == 0 {
		unknown = unchanged
	}
	if len(unknown) > 0 {
		return fmt.Errorf("%s has no change in %s; see 'yesman diff %s --stat'", c.name(), text.Line(strings.Join(unknown, ", "), 200), c.arguments())
	}
	if len(unchanged) > 0 {
		warn(cmd, c.name()+" has no change in "+text.Line(strings.Join(unchanged, ", "), 200))
	}
	return nil
}

func (c *choice) changedPaths(cmd *cobra.Command, store *checkpoint.Store, within []string, anyChange bool) (changed []string, err error) {
	selection := c.Selection
	selection.Paths = within
	changes, err := store.Changes(cmd.Context(), selection)
	if err == nil && anyChange {
		var hits []checkpoint.Hit
		hits, err = store.History(cmd.Context(), c.Workspace, within)
		for _, hit := range hits {
			changes = append(changes, hit.Changes...)
		}
	}
	base := paths.Resolve(c.subject.Of.Workspace)
	for _, change := range changes {
		if path := filepath.FromSlash(change.Path); filepath.IsAbs(path) {
			changed = append(changed, path)
		} else {
			changed = append(changed, filepath.Join(base, path))
		}
	}
	return changed, err
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (c *choice) name() string {
	switch {
	case !c.Since.IsZero():
		return "the agents' work since " + clockTime(c.Since)
	case c.subject.Run:
		return "that run"
	}
	return "checkpoint " + c.subject.Of.ID
}

// arguments select the same again.
func (c *choice) arguments() string {
	switch {
	case !c.Since.IsZero():
		return "--since " + c.Since.Local().Format("2006-01-02T15:04:05")
	case c.subject.Run:
		return c.subject.Of.ID + " --run"
	}
	return c.subject.Of.ID
}

// tellIfStray is for the commands that change no workspace.
func (c *choice) tellIfStray(cmd *cobra.Command) {
	if c.isStray {
		warn(cmd, "this folder has no checkpoints, so 'last' is that of "+text.Line(workspaceLabel(c.subject.Of.Workspace), 0))
	}
}

// completeCheckpoint has the shell offer recent ids, and then files.
func completeCheckpoint(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 || cmd.Flags().Changed("since") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	const most = 30
	offers := []cobra.Completion{checkpoint.Last}
	if store, _, err := openStore(cmd); err == nil {
		list, _ := store.List(checkpoint.Filter{}) // Without it, "last" is still offered.
		for _, c := range list {
			if !c.IsEmpty() && len(offers) < most {
				offers = append(offers, cobra.CompletionWithDesc(c.ID, text.Line(c.Text, 60)))
			}
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
