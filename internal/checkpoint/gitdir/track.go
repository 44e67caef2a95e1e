package gitdir

import (
	"cmp"
	"slices"
)

// track is what the undone steps did to one value, such as a ref. An empty value is one that does not exist.
type track struct {
	values []string // in order, from the one before the first step
	// interrupted is set if something else changed it between two of the steps.
	interrupted bool
	doubt       string
}

// tracks are by name.
type tracks map[string]*track

func (all tracks) add(name, from, to, doubt string) {
	if from == to {
		return
	}
	t := all[name]
	if t == nil {
		t = &track{values: []string{from}}
		all[name] = t
	}
	t.interrupted = t.interrupted || !slices.Contains(t.values, from)
	t.doubt = cmp.Or(t.doubt, doubt)
	t.values = append(t.values, to)
}

func (all tracks) addEach(from, to map[string]string, doubt string) {
	for _, name := range differences(from, to) {
		all.add(name, from[name], to[name], doubt)
	}
}

func (t *track) first() string { return t.values[0] }

// isDue reports whether the value has yet to go back. A nil track is one that no step changed.
func (t *track) isDue(now string) bool {
	return t != nil && now != t.first() && t.values[len(t.values)-1] != t.first()
}

// conflict says why taking the value back might take other work with it, or is "".
func (t *track) conflict(now string) string {
	switch {
	case !t.isDue(now):
		return ""
	case !slices.Contains(t.values, now):
		return "it has changed again since"
	case t.interrupted:
		return "something else changed it between two of the steps"
	case now != "":
		return t.doubt
	}
	return ""
}
