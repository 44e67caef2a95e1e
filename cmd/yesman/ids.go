package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/ui/text"
)

// expandID returns the one id that begins with start. Its error says what the ids are of, and which command lists them.
func expandID(ids []string, start, what, source string) (string, error) {
	if slices.Contains(ids, start) {
		return start, nil
	}
	matches := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return !strings.HasPrefix(strings.ToLower(id), strings.ToLower(start))
	})
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("no %s has the id %q; 'yesman %s' lists them", what, start, source)
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("%q is the start of more than one id: %s", start, text.Line(strings.Join(matches, ", "), 0))
}

// shortIDs returns a function that cuts a long id to a start that no other of these has.
func shortIDs(lists ...[]string) func(id string) string {
	const shortLength, longestWhole = 8, 16
	sharing := map[string]int{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...)))) {
		sharing[strings.ToLower(id[:min(len(id), shortLength)])]++
	}
	return func(id string) string {
		if len(id) > longestWhole && sharing[strings.ToLower(id[:shortLength])] == 1 {
			return id[:shortLength]
		}
		return id
	}
}

// oneID wants one id from the output of the command called source.
func oneID(source string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return errors.New("give one id from 'yesman " + source + "'")
		}
		return nil
	}
}

func idOrAll(all *bool, source string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if *all && len(args) == 0 || !*all && oneID(source)(cmd, args) == nil {
			return nil
		}
		return errors.New("give either one id from 'yesman " + source + "', or --all")
	}
}

// completeID has the shell offer, as the first argument, the ids that list finds in the status.
func completeID(list func(api.Status) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return list(statusIfAny(cmd)), cobra.ShellCompDirectiveNoFileComp
	}
}
