package checkpoint

import (
	"os"
	"testing"
)

func TestOwnWork(t *testing.T) {
	type files = map[string]string
	writes := func(r turn, content files) { r.asks(commandStep(newID()), func() { r.write(content) }) }
	for name, c := range map[string]struct {
		before files // the person's, and not committed
		during func(r turn)
		asked  []string
		want   bool
	}{
		"a change, a file and a folder": {
			before: files{"notes.md": "mine"},
			during: func(r turn) {
				r.editsUnasked("edit", "a.js", "the run's")
				writes(r, files{"a.js": "the run's again", "b.js": "new", "lib/c.js": "new"})
			},
			asked: []string{"a.js", "b.js", "lib"}, want: true,
		},
		"a change after the run's own commit": {
			during: func(r turn) {
				r.asks(commandStep("commit"), func() {
					r.write(files{"a.js": "second"})
					r.git("commit", "-qam", "second")
				})
				writes(r, files{"a.js": "the third"})
			},
			asked: []string{"a.js"}, want: true,
		},
		"a file that the run left alone": {
			before: files{"notes.md": "mine"},
			during: func(r turn) { writes(r, files{"b.js": "new"}) },
			asked:  []string{"b.js", "notes.md"},
		},
		"a change on top of the person's": {
			before: files{"a.js": "mine"},
			during: func(r turn) { writes(r, files{"a.js": "mine, and the run's"}) },
			asked:  []string{"a.js"},
		},
		"the person's file in a folder that the run added to": {
			before: files{"lib/mine.js": "mine"},
			during: func(r turn) { writes(r, files{"lib/c.js": "new"}) },
			asked:  []string{"lib"},
		},
		"the person's file under a new name": {
			before: files{"notes.md": "mine"},
			during: func(r turn) {
				r.asks(commandStep("mv"), func() { r.must(os.Rename(r.path("notes.md"), r.path("moved.md"))) })
			},
			asked: []string{"moved.md"},
		},
		"the person's change between two steps": {
			during: func(r turn) {
				writes(r, files{"b.js": "new"})
				r.write(files{"b.js": "new, and mine"})
				writes(r, files{"b.js": "new, and mine, and more"})
			},
			asked: []string{"b.js"},
		},
		"the person's change a moment ago": {
			during: func(r turn) {
				writes(r, files{"lib/c.js": "new"})
				r.write(files{"lib/mine.js": "mine"})
			},
			asked: []string{"lib"},
		},
		"an earlier run's": {
			during: func(r turn) {
				writes(r.turn("other"), files{"b.js": "new"})
				writes(r, files{"c.js": "new"})
			},
			asked: []string{"b.js"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.commit("a.js", "first")
			w.write(c.before)
			r := w.turn("run")
			c.during(r)
			var list []string
			for _, name := range c.asked {
				list = append(list, w.path(name))
			}
			same(t, "the answer", w.store.OwnWork(t.Context(), r.Run, list), c.want)
		})
	}
}
