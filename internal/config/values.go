package config

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/pelletier/go-toml/v2/unstable"

	"yesman/internal/platform/lazy"
)

// codec reads and writes one kind of value. Its errors continue a sentence
// that starts with the key's name.
type codec[T any] struct {
	read      func(value) (T, error)
	write     func(T) string
	fromTyped func(string) string
}

var (
	boolean      = codec[bool]{readBool, strconv.FormatBool, typedBool}
	limit        = count(0, "or 0 for no limit")
	size         = codec[int64]{read: readSize, write: writeSize, fromTyped: quoteWord}
	startsPaused = codec[bool]{readStart, writeStart, quoteWord}
)

// bareWord drops the quotes that a shell may have left around a typed word.
func bareWord(text string) string { return strings.Trim(text, " \t\r\n\"'") }

func quoteWord(text string) string { return quote(bareWord(text)) }

func readBool(v value) (bool, error) {
	if v.kind == unstable.Bool {
		return v.text == "true", nil
	}
	if _, err := strconv.ParseBool(v.text); err == nil && v.kind == unstable.String {
		return false, v.errorf("must be true or false, without quotes")
	}
	return false, v.errorf("must be true or false, not %s", v.shown())
}

func typedBool(text string) string {
	switch strings.ToLower(bareWord(text)) {
	case "true", "on":
		return "true"
	case "false", "off":
		return "false"
	}
	return quoteWord(text)
}

func count(least int64, hint string) codec[int] {
	read := func(v value) (int, error) {
		n, err := strconv.ParseInt(v.text, 0, 32)
		if v.kind != unstable.Integer || err != nil || n < least {
			return 0, v.errorf("must be a whole number without quotes, %s, not %s", hint, v.shown())
		}
		return int(n), nil
	}
	fromTyped := func(text string) string {
		if n, err := strconv.Atoi(strings.ReplaceAll(bareWord(text), "_", "")); err == nil {
			return strconv.Itoa(n)
		}
		return quoteWord(text)
	}
	return codec[int]{read: read, write: strconv.Itoa, fromTyped: fromTyped}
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
	return codec[T]{read, func(choice T) string { return quote(string(choice)) }, quoteWord}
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

// ParseDuration is time.ParseDuration in any letter case, with spaces, and
// with whole days in front, as in "7d" or "1d 12h".
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	number, rest, inDays := strings.Cut(text, "d")
	// More days than fit 16 bits would overflow a duration.
	if days, err := strconv.ParseUint(number, 10, 16); inDays && err == nil {
		text = strconv.FormatUint(days*24, 10) + "h" + rest
	}
	return time.ParseDuration(text)
}

func duration(least, most time.Duration) codec[time.Duration] {
	read := func(v value) (time.Duration, error) {
		d, err := ParseDuration(v.text)
		if err != nil {
			return 0, v.errorf(`must be a number with a unit (ms, s, m, h or d) in quotes, such as "500ms" or "10m", not %s`, v.shown())
		}
		if d < least || d > most {
			return 0, v.errorf("must be between %s and %s, not %s", least, most, v.shown())
		}
		return d, nil
	}
	write := func(d time.Duration) string { return quote(d.String()) }
	return codec[time.Duration]{read: read, write: write, fromTyped: quoteWord}
}

// orNever is a duration that may also be zero.
func orNever(least, most time.Duration) codec[time.Duration] {
	c := duration(least, most)
	inRange := c.read
	c.read = func(v value) (time.Duration, error) {
		if d, err := ParseDuration(v.text); err == nil && d == 0 {
			return 0, nil
		}
		d, err := inRange(v)
		if err != nil {
			return 0, v.errorf(`%v; "0s" is never`, err)
		}
		return d, nil
	}
	return c
}

// sizeSyntax wants a unit and no comma: humanize would read "1,5GB" as 15 GB.
var sizeSyntax = lazy.Regexp(`^\s*[\d.]+\s*[A-Za-z]+\s*$`)

func readSize(v value) (int64, error) {
	bytes, err := humanize.ParseBytes(strings.TrimSpace(v.text))
	if err != nil || !sizeSyntax().MatchString(v.text) || bytes == 0 || bytes > math.MaxInt64/2 {
		return 0, v.errorf(`must be a size above zero with a unit (KB, MB, GB or TB) in quotes, such as "100MB" or "1.5GB", not %s`, v.shown())
	}
	return int64(bytes), nil
}

// writeSize uses the largest unit that needs no rounding.
func writeSize(bytes int64) string {
	unit := "B"
	for _, larger := range []string{"KB", "MB", "GB", "TB"} {
		if bytes%1000 != 0 {
			break
		}
		bytes, unit = bytes/1000, larger
	}
	return quote(strconv.FormatInt(bytes, 10) + unit)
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
	fromTyped := func(text string) string {
		text = strings.TrimSpace(text)
		if strings.HasPrefix(text, "[") {
			return text
		}
		return "[" + item.fromTyped(text) + "]"
	}
	return codec[[]T]{read: read, write: write, fromTyped: fromTyped}
}

// namesOf is a list whose items never hold a comma or a space, so that it may
// be typed without brackets and quotes, which shells tend to remove.
func namesOf[T any](item codec[T]) codec[[]T] {
	c := listOf(item)
	c.fromTyped = func(text string) string {
		text = strings.TrimSpace(text)
		if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			text = text[1 : len(text)-1]
		}
		names := strings.Fields(strings.ReplaceAll(text, ",", " "))
		for i, name := range names {
			names[i] = quoteWord(name)
		}
		return "[" + strings.Join(names, ", ") + "]"
	}
	return c
}
