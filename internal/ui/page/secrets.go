package page

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"yesman/internal/agent"
	"yesman/internal/checkpoint"
	"yesman/internal/secret"
)

// tellingLine is the length from which a line that two files share is no accident.
const tellingLine = 12

// holdsSecrets reports whether a changed file is a file of secrets, by its name or
// its lines, or may have been moved or copied from one.
func (p *Page) holdsSecrets(ctx context.Context, selected selection, changes []checkpoint.Change, file string, lines []agent.DiffLine) bool {
	hasKey := slices.ContainsFunc(lines, func(line agent.DiffLine) bool { return strings.Contains(line.Text, "PRIVATE KEY-----") })
	return secret.IsFileOfSecrets(file) || hasKey || isEnvironment(lines) ||
		p.wasNamedWithSecrets(selected, file) || p.sharesLinesWithSecrets(ctx, selected, changes, lines)
}

// isEnvironment reports whether lines are those of a .env file: NAME=value, comments and nothing else.
func isEnvironment(lines []agent.DiffLine) bool {
	values := 0
	for _, line := range lines {
		text := strings.TrimPrefix(strings.TrimSpace(line.Text), "export ")
		if line.Change == agent.Remark || text == "" || text[0] == '#' {
			continue
		}
		name, value, found := strings.Cut(text, "=")
		isQuoted := strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'")
		if !found || strings.ContainsFunc(name, isNotInVariable) || !isQuoted && strings.Contains(value, " ") {
			return false
		}
		values++
	}
	return values > 0
}

func isNotInVariable(r rune) bool { return r != '_' && !unicode.IsUpper(r) && !unicode.IsDigit(r) }

// wasNamedWithSecrets reports whether any command in the workspace has named a file
// of secrets and then this file, as "cp .env notes" does.
func (p *Page) wasNamedWithSecrets(selected selection, file string) bool {
	of, err := p.options.Checkpoints.Get(selected.Checkpoint)
	if err != nil {
		return true
	}
	name := path.Base(file)
	return slices.ContainsFunc(p.checkpoints(checkpoint.Filter{Workspace: of.Workspace}), func(c checkpoint.Checkpoint) bool {
		end := strings.LastIndex(c.Text, name)
		return end > 0 && slices.ContainsFunc(strings.FieldsFunc(c.Text[:end], partsWords), secret.IsFileOfSecrets)
	})
}

func partsWords(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'<>|;&(),=`, r) }

// sharesLinesWithSecrets reports whether lines hold what the same changes took out of a
// file of secrets, as after a move by a script. In doubt it says yes.
func (p *Page) sharesLinesWithSecrets(ctx context.Context, selected selection, changes []checkpoint.Change, lines []agent.DiffLine) bool {
	of := selected.steps()
	for _, change := range changes {
		if secret.IsFileOfSecrets(change.Path) {
			of.Paths = append(of.Paths, change.Path)
		}
	}
	if len(of.Paths) == 0 {
		return false
	}
	secretLines := map[string]bool{}
	err := p.options.Checkpoints.EachDiff(ctx, of, func(diff checkpoint.FileDiff) error {
		for _, line := range linesOf(diff) {
			if text := strings.TrimSpace(line.Text); line.Change != agent.Remark && len(text) >= tellingLine {
				secretLines[text] = true
			}
		}
		return nil
	})
	return err != nil || slices.ContainsFunc(lines, func(line agent.DiffLine) bool { return secretLines[strings.TrimSpace(line.Text)] })
}
