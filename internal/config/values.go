package config

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"yesman/internal/folder"
)

// codec reads and writes one kind of value. Its errors continue a sentence
// that starts with the key's name.
type codec[T any] struct {
	read  func(value) (T, error)
	write func(T) string
}

var (
	boolean      = codec[bool]{readBool, strconv.FormatBool}
	limit        = codec[int]{readLimit, strconv.Itoa}
	anyText      = codec[string]{readText, quote}
	oneLine      = codec[string]{readOneLine, quote}
	fullPath     = codec[string]{readFullPath, quote}
	host         = codec[string]{readHost, quote}
	program      = codec[[]string]{readProgram, listOf(anyText).write}
	startsPaused = codec[bool]{readStart, writeStart}
)

func readBool(v value) (bool, error) {
	if v.kind != unstable.Bool {
		return false, v.errorf("must be true or false, without quotes")
	}
	return v.text == "true", nil
}

func readLimit(v value) (int, error) {
	n, err := strconv.ParseInt(v.text, 0, 32)
	if v.kind != unstable.Integer || err != nil || n < 0 {
		return 0, v.errorf("must be a whole number without quotes, or 0 for no limit")
	}
	return int(n), nil
}

func oneOf[T ~string](choices ...T) codec[T] {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	read := func(v value) (T, error) {
		name := strings.ToLower(strings.TrimSpace(v.text))
		if slices.Contains(names, name) {
			return T(name), nil
		}
		if guess, isClose := nearest(name, names); isClose {
			return "", v.errorf("has no value %s; did you mean %q? The values are %s", v.shown(), guess, strings.Join(names, ", "))
		}
		return "", v.errorf("has no value %s; use one of %s", v.shown(), strings.Join(names, ", "))
	}
	return codec[T]{read, func(choice T) string { return quote(string(choice)) }}
}

func readStart(v value) (paused bool, err error) {
	state, err := oneOf("on", "paused").read(v)
	return state == "paused", err
}

func writeStart(paused bool) string {
	if paused {
		return `"paused"`
	}
	return `"on"`
}

func duration(least, most time.Duration) codec[time.Duration] {
	read := func(v value) (time.Duration, error) {
		d, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(v.text), "")))
		if err != nil {
			return 0, v.errorf(`must be a number with a unit (ms, s, m or h) in quotes, such as "500ms" or "10m", not %s`, v.shown())
		}
		if d < least || d > most {
			return 0, v.errorf("must be between %s and %s, not %s", least, most, v.shown())
		}
		return d, nil
	}
	return codec[time.Duration]{read, func(d time.Duration) string { return quote(d.String()) }}
}

func listOf[T any](item codec[T]) codec[[]T] {
	read := func(v value) ([]T, error) {
		if v.kind != unstable.Array {
			return nil, v.errorf(`must be a list in square brackets, such as ["one", "two"]`)
		}
		var list []T
		for _, element := range v.items {
			read, err := item.read(element)
			if err != nil {
				return nil, err
			}
			list = append(list, read)
		}
		return list, nil
	}
	write := func(list []T) string {
		written := make([]string, len(list))
		for i, element := range list {
			written[i] = item.write(element)
		}
		return "[" + strings.Join(written, ", ") + "]"
	}
	return codec[[]T]{read, write}
}

const backslashHint = `in double quotes a backslash starts an escape; put a Windows path in single quotes, as in 'C:\work\app', or double its backslashes`

// escapedPath finds "C:\temp" or ".\new", whose escapes are valid by accident.
var escapedPath = regexp.MustCompile(`^"(?s:.*\W)?([A-Za-z]:|\.\.?|~|%\w+%)\\[bfnrte]`)

func readText(v value) (string, error) {
	if v.kind != unstable.String {
		return "", v.errorf("needs text in quotes, not %s", v.shown())
	}
	if escapedPath.MatchString(v.raw) {
		return "", v.errorf("would be misread: %s", backslashHint)
	}
	return v.text, nil
}

// readOneLine reads text in which a control character can only be an accident.
func readOneLine(v value) (string, error) {
	text, err := readText(v)
	hasControl := strings.ContainsFunc(text, unicode.IsControl)
	switch {
	case err != nil:
		return "", err
	case hasControl && strings.HasPrefix(v.raw, `"`) && strings.Contains(v.raw, `\`):
		return "", v.errorf("would be misread: %s", backslashHint)
	case hasControl:
		return "", v.errorf("cannot hold a tab or a line break")
	case strings.TrimSpace(text) == "":
		return "", v.errorf("cannot hold empty text")
	}
	return strings.TrimSpace(text), nil
}

func readHost(v value) (string, error) {
	text, err := readOneLine(v)
	if err == nil && !hostPattern.MatchString(text) {
		err = v.errorf(`takes host names, such as "pkg.go.dev" or "*.python.org", not %s`, v.shown())
	}
	return strings.ToLower(text), err
}

func readProgram(v value) ([]string, error) {
	words, err := listOf(anyText).read(v)
	if err != nil || len(words) == 0 {
		return nil, err
	}
	if words[0], err = readOneLine(v.items[0]); err != nil {
		return nil, err
	}
	for i, word := range words {
		if words[i], err = expandHome(word); err != nil {
			return nil, v.items[i].errorf("%v", err)
		}
	}
	return words, nil
}

func readFullPath(v value) (string, error) {
	text, err := readOneLine(v)
	if err != nil {
		return "", err
	}
	if strings.Contains(text, "*") {
		return "", v.errorf("takes folders, not patterns such as %s; a folder covers all that is under it", v.shown())
	}
	return resolvePath(v, text)
}

// readPattern does not use readOneLine, since AllowExact must be able to save any folder's name.
func readPattern(v value) (pattern, error) {
	text, err := readText(v)
	if err == nil && strings.HasPrefix(v.raw, `"`) && shortEscape.MatchString(v.raw) {
		err = v.errorf("would be misread: %s", backslashHint)
	}
	if err == nil && !strings.HasPrefix(text, "*") {
		text, err = resolvePath(v, text)
	}
	if err != nil {
		return pattern{}, err
	}
	compiled, err := compilePattern(text)
	if err != nil {
		return pattern{}, v.errorf("is too long for a pattern")
	}
	return compiled, nil
}

// shortEscape finds \n, \t and their like, but not after an escaped backslash.
var shortEscape = regexp.MustCompile(`[^\\](\\\\)*\\[bfnrte]`)

func resolvePath(v value, text string) (string, error) {
	path, err := expandHome(text)
	if err != nil {
		return "", v.errorf("%v", err)
	}
	if !isFullPath(path) {
		return "", v.errorf("needs a full path, or one that starts with ~, not %s", v.shown())
	}
	return folder.FromURI(path), nil
}

// isFullPath takes in a remote window's URI, which is the path of its workspace.
func isFullPath(path string) bool {
	return strings.HasPrefix(path, "/") || folder.IsWindows(path) || strings.Contains(path, "://")
}

func expandHome(path string) (string, error) {
	rest, atHome := folder.CutHome(path)
	if !atHome {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot expand ~: %w", err)
	}
	return folder.Clean(home + strings.ReplaceAll(rest, `\`, "/")), nil
}
