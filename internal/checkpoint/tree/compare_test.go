package tree

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"yesman/internal/checkpoint/objects"
)

// putModes stores a folder of files that differ only in their modes.
func putModes(t *rapid.T, store *objects.Store, modes map[string]uint32) Meta {
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(modes)) {
		entries = append(entries, Entry{Name: name, Meta: Meta{Kind: File, Mode: modes[name]}})
	}
	hash, err := putListing(store, entries)
	if err != nil {
		t.Fatal(err)
	}
	return Meta{Kind: Folder, Hash: hash}
}

func TestLongListingsAreComparedAndSearchedByTheirParts(t *testing.T) {
	store := objects.New(t.TempDir(), nil)
	defer store.Close()
	if _, err := store.Refresh(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.SampledFrom([]int{0, 64, 65, 500, 2100, 3000}).Draw(t, "names")
		before := map[string]uint32{}
		for i := range count {
			before[fmt.Sprint(i)] = 1
		}
		after := maps.Clone(before)
		var want []string
		for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, count+100), 0, 60, rapid.ID).Draw(t, "changes") {
			name := fmt.Sprint(i)
			want = append(want, name)
			after[name] = 2
			if i < count && i%2 == 0 {
				delete(after, name)
			}
		}
		slices.Sort(want)
		from, to, reader := putModes(t, store, before), putModes(t, store, after), NewReader(store)
		if rapid.Bool().Draw(t, "one is joined already") {
			_, _ = reader.List(from) // A failure shows below.
		}

		var got []string
		err := reader.Compare("", from, to, func(path string, _, _ Meta) (bool, error) {
			got = append(got, path)
			return false, nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v, want %q", got, err, want)
		}
		for _, name := range append(want, "!", "7", "last") {
			if found, err := reader.Find(to, name); err != nil || found.Mode != after[name] {
				t.Fatalf("%s is %+v, %v", name, found, err)
			}
		}
	})
}
