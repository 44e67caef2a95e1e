package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/checkpoint"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

// findCheckpoint takes an id, the start of one, or "last".
func findCheckpoint(cmd *cobra.Command, store *checkpoint.Store, id string, force bool) (found checkpoint.Checkpoint, err error) {
	if strings.EqualFold(id, checkpoint.Last) {
		cwd, _ := surroundings()
		id, err = store.Latest(cmd.Context(), cwd, force)
	}
	if err == nil {
		found, err = store.Get(id)
	}
	if errors.Is(err, checkpoint.ErrNotFound) {
		err = fmt.Errorf("%w; see 'yesman checkpoints'", err)
	}
	return found, visibleError(err)
}

// selectChanges reads paths as relative to the current folder if that is in the
// workspace and they name a change so. Otherwise they are relative to the workspace.
func selectChanges(cmd *cobra.Command, store *checkpoint.Store, of checkpoint.Checkpoint, run bool, list []string) (checkpoint.Selection, error) {
	selection := checkpoint.Selection{ID: of.ID, Run: run}
	if len(list) == 0 {
		return selection, nil
	}
	cwd, home := surroundings()
	var fromHere []string
	for _, path := range list {
		if path == "" { // An unset shell variable must not select everything.
			return selection, usageError(errors.New("a path is empty"))
		}
		full, _ := absolutePath(path, cwd, home)
		fromHere = append(fromHere, filepath.Join(paths.Resolve(filepath.Dir(full)), filepath.Base(full)))
	}
	readings := [][]string{fromHere, list}
	if !paths.Holds(paths.Resolve(of.Workspace), paths.Resolve(cwd)) {
		readings = [][]string{list, fromHere}
	}
	for _, selection.Paths = range readings {
		if changes, err := store.Changes(cmd.Context(), selection); len(changes) > 0 || err != nil {
			return selection, visibleError(err)
		}
	}
	return selection, fmt.Errorf("checkpoint %s has no change in %s; see 'yesman diff %[1]s'", of.ID, text.Line(strings.Join(list, ", "), 200))
}

// completeCheckpoint has the shell offer recent ids, and then files.
func completeCheckpoint(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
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

// needsCheckpoint is cobra.MinimumNArgs(1) with words that say what is missing.
func needsCheckpoint(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("give a checkpoint's id from 'yesman checkpoints', or 'last'")
	}
	return nil
}
