package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"yesman/internal/ui/text"
)

func say(cmd *cobra.Command, line string) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), line)
	return err
}

// warn prints a line on standard error, for what does not end the command.
func warn(cmd *cobra.Command, line string) { fmt.Fprintln(cmd.ErrOrStderr(), errorPrefix+line) }

func addJSONFlag(cmd *cobra.Command, asJSON *bool) *cobra.Command {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
	return cmd
}

// completeFlag has the shell offer a flag's values.
func completeFlag(cmd *cobra.Command, flag string, values []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// orEmpty makes a list print as [] rather than null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// printTable aligns rows, whose cells may hold text from an agent.
func printTable(out io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Line(cell, 0)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// visibleError keeps a file's name in an error from acting on the terminal.
func visibleError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(text.Visible(err.Error()))
}
