package checkpoint

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"yesman/internal/checkpoint/tree"
)

// person is the author of all that no run does.
const person = "the person"

var nightFiles = []string{"a", "b", ".env", "src/c", "src/d", "src/deep/e"}

// night plays random work in a repository, and remembers who did what. Each write has content of its own.
type night struct {
	*world
	random *rapid.T
	count  int

	runs    []string
	writers map[string]string // by content
	// saved are the contents that lasted until a save, and so must be in a checkpoint.
	saved map[string]bool
	// makers has who made each commit, branch, tag and stash, by its ref or its id.
	makers map[string]string
	// lasting are the commands that run in the background.
	lasting []lastingCommand
	// isFresh is set while the person's last change is too new to be told from a step's by its time.
	isFresh bool
}

type lastingCommand struct {
	run  Run
	step Step
}

func (n *night) next(prefix string) string {
	n.count++
	return fmt.Sprint(prefix, n.count)
}

func (n *night) chance(label string) bool { return rapid.Bool().Draw(n.random, label) }

// choose carries out one of some actions. Their names show in the log of a failure.
func (n *night) choose(actions ...map[string]func()) {
	all := map[string]func(){}
	for _, some := range actions {
		maps.Copy(all, some)
	}
	all[rapid.SampledFrom(slices.Sorted(maps.Keys(all))).Draw(n.random, "action")]()
}

func (n *night) someFile() string { return rapid.SampledFrom(nightFiles).Draw(n.random, "file") }

// files returns the contents of the working tree by path.
func (n *night) files() map[string]string {
	files := map[string]string{}
	for _, name := range nightFiles {
		if content, err := os.ReadFile(n.path(name)); err == nil {
			files[name] = string(content)
		}
	}
	return files
}

// change writes or deletes a file, and returns what it wrote.
func (n *night) change(who, name string) (content string) {
	if rapid.IntRange(0, 3).Draw(n.random, "keeps") == 0 {
		n.remove(name)
		return ""
	}
	content = n.next("write ")
	n.writers[content] = who
	n.write(map[string]string{name: content})
	return content
}

// work is what a command or the person does, which leaves every file's content as its writer made it.
func (n *night) work(who string) (content string) {
	ref := func(kind, folder string) func() {
		return func() {
			name := n.next(kind)
			n.git(kind, name)
			n.makers[folder+name] = who
		}
	}
	n.choose(map[string]func(){
		"a file":       func() { content = n.change(who, n.someFile()) },
		"another file": func() { content = n.change(who, n.someFile()) },
		"a folder":     func() { n.remove("src") },
		"branch":       ref("branch", "refs/heads/"),
		"tag":          ref("tag", "refs/tags/"),
		"commit": func() {
			n.git("add", "-A")
			n.git("commit", "-q", "--allow-empty", "-m", n.next("commit "))
			n.makers[strings.TrimSpace(n.git("rev-parse", "HEAD"))] = who
		},
		"stash": func() {
			n.git("status") // Without a fresh index, git stash fails on files that an undo has rewritten.
			if id := strings.TrimSpace(n.git("stash", "create", n.next("stash "))); id != "" {
				n.git("stash", "store", id)
				n.makers[id] = who
			}
		},
	})
	return content
}

func (n *night) beginRun() Run {
	id := n.next("run-")
	n.runs = append(n.runs, id)
	return n.turn(id).Run
}

func (n *night) edit(run Run, asks bool, name string) {
	step := n.editStep(n.next("edit "), name)
	if asks {
		turn{n.world, run}.begins(step)
	} else {
		step.Started = n.later()
	}
	n.saved[n.change(run.ID, name)] = true
	turn{n.world, run}.ends(step)
}

// later returns a time that the file system can tell from that of the person's last change.
func (n *night) later() time.Time {
	if n.isFresh {
		n.age()
		n.isFresh = false
	}
	return time.Now()
}

// steps are what an agent may do next. during is called while an accepted command runs.
func (n *night) steps(run Run, during func()) map[string]func() {
	unasked := func(isSeenToRun bool) {
		step := commandStep(n.next("unasked "))
		step.Started = n.later()
		if isSeenToRun {
			n.store.StepRuns(run, step)
			n.settle()
		}
		n.saved[n.work(run.ID)] = true
		if isSeenToRun && n.chance("the command line looks") {
			n.changes(Selection{ID: run.ID, Run: true})
		}
		turn{n.world, run}.ends(step)
	}
	return map[string]func(){
		"an edit that asks": func() { n.edit(run, true, n.someFile()) },
		"an unasked edit":   func() { n.edit(run, false, n.someFile()) },
		"a command that asks": func() {
			turn{n.world, run}.asks(commandStep(n.next("command ")), func() {
				during()
				n.saved[n.work(run.ID)] = true
			})
		},
		"an unasked command":       func() { unasked(true) },
		"one seen only at its end": func() { unasked(false) },
	}
}

func (n *night) background(run Run) {
	step := commandStep(n.next("background "))
	turn{n.world, run}.begins(step)
	step.Background = true
	n.store.StepRuns(run, step)
	n.settle()
	n.lasting = append(n.lasting, lastingCommand{run, step})
}

func (n *night) endBackground() {
	if len(n.lasting) == 0 {
		return
	}
	command := n.lasting[0]
	n.lasting = n.lasting[1:]
	n.saved[n.change(command.run.ID, n.someFile())] = true
	turn{n.world, command.run}.ends(command.step)
}

// restartDuring has the app end between two steps. The next one finds the runs under way.
func (n *night) restartDuring(runs ...Run) {
	n.choose(map[string]func(){"quit": n.restart, "kill": n.kill})
	for _, run := range runs {
		n.store.RunBegins(run)
	}
	n.settle()
	for _, command := range n.lasting {
		n.store.StepRuns(command.run, command.step)
	}
	n.settle()
}

func (n *night) personWorks() {
	n.work(person)
	n.isFresh = true
}

// soloRun plays a run that nobody disturbs, and checks that its undo gives the exact tree and refs.
func (n *night) soloRun() {
	for len(n.lasting) > 0 {
		n.endBackground()
	}
	bedtime := n.state()
	run := n.beginRun()
	for range rapid.IntRange(1, 6).Draw(n.random, "steps") {
		n.choose(n.steps(run, func() {}), map[string]func(){"restart": func() { n.restartDuring(run) }})
	}
	turn{n.world, run}.over()
	morning := n.state()
	result := n.undoRun(run.ID)
	same(n.t, "what the undo of a run that worked alone left", leftPaths(result), nil)
	same(n.t, "the workspace after it", n.state(), bedtime)
	n.redo(result, morning)
}

// sharedRuns plays two agents and the person in one workspace.
func (n *night) sharedRuns() {
	runs := []Run{n.beginRun(), n.beginRun()}
	for range rapid.IntRange(1, 8).Draw(n.random, "steps") {
		if n.chance("the other agent") {
			slices.Reverse(runs)
		}
		n.choose(n.steps(runs[0], func() {
			if n.chance("an edit meanwhile") {
				n.edit(runs[1], true, n.someFile())
			}
		}), map[string]func(){
			"the person works":          n.personWorks,
			"the person works again":    n.personWorks,
			"a background command":      func() { n.background(runs[0]) },
			"a background command ends": n.endBackground,
			"restart":                   func() { n.restartDuring(runs...) },
		})
	}
	for _, run := range runs {
		turn{n.world, run}.over()
	}
}

// nightState is all that an undo must put back.
type nightState struct {
	Tree picture
	Git  string
}

func (n *night) state() nightState {
	files := n.picture()
	maps.DeleteFunc(files, func(path, _ string) bool { return tree.Within(".git", path) })
	return nightState{files, n.git("show-ref", "--head") + n.git("stash", "list", "--format=%H") + n.git("ls-files", "--stage")}
}

func (n *night) undoRun(id string) UndoResult {
	if list, err := n.store.List(Filter{Run: id}); err == nil && len(list) == 0 {
		return UndoResult{}
	}
	return n.undo(UndoRequest{Selection: Selection{ID: id, Run: true}})
}

func (n *night) redo(undo UndoResult, want nightState) {
	if undo.Checkpoint != "" {
		n.undoWhole(undo.Checkpoint)
	}
	same(n.t, "the workspace after undoing the undo", n.state(), want)
}

// checkLine checks that the line has no gap, and that each write is in one checkpoint: its author's, or one in doubt.
func (n *night) checkLine() {
	s := n.otherProcess().archive(n.dir).newSaver(Limits{})
	found := map[string]int{}
	n.must(s.locked(n.t.Context(), func() error {
		records, _, err := s.records("")
		reader := tree.NewReader(s.objects)
		for i, r := range records {
			same(n.t, "whether "+r.Text+" is open", r.Open, false)
			if i > 0 {
				same(n.t, "the changes just before "+r.Text, n.changesIn(s, &record{Before: records[i-1].After, After: r.Before}), nil)
			}
			for _, content := range n.writtenIn(reader, r) {
				found[content]++
				isOwn := n.writers[content] == r.Run || n.writers[content] == person && r.Kind == KindOther
				if !isOwn && r.Doubt == "" {
					n.t.Fatalf("%q of %s is beyond doubt in %q of %q", content, n.writers[content], r.Text, r.Run)
				}
			}
		}
		return err
	}))
	for content := range n.writers {
		if found[content] > 1 || found[content] == 0 && n.saved[content] {
			n.t.Fatalf("%q of %s is in %d checkpoints", content, n.writers[content], found[content])
		}
	}
}

func (n *night) writtenIn(reader *tree.Reader, r *record) (contents []string) {
	_, changes, err := r.closedWith(reader, r.After)
	n.must(err)
	for c := range eachListed(slices.Values(changes[0])) {
		if c.To.Kind == tree.File && r.Kind != KindUndo {
			content, err := reader.Content(c.To)
			n.must(err)
			contents = append(contents, string(content))
		}
	}
	return contents
}

// othersWork lists the files, refs, commits and stashes in the workspace that are not a run's own.
func (n *night) othersWork(run string) (work []string) {
	for name, content := range n.files() {
		if writer := n.writers[content]; writer != "" && writer != run {
			work = append(work, name+": "+content)
		}
	}
	listing := n.git("for-each-ref", "--format=%(refname)") + n.git("rev-list", "main") + n.git("stash", "list", "--format=%H")
	for name := range strings.FieldsSeq(listing) {
		if maker := n.makers[name]; maker != "" && maker != run {
			work = append(work, name+" by "+maker)
		}
	}
	return work
}

// morning takes back each run by itself, and then that undo.
func (n *night) morning() {
	now := n.state()
	for _, run := range n.runs {
		others := n.othersWork(run)
		result := n.undoRun(run)
		kept := n.othersWork(run)
		same(n.t, "others' work that went with "+run, slices.DeleteFunc(others, func(work string) bool { return slices.Contains(kept, work) }), others[:0])
		n.redo(result, now)
	}
}

func TestWholeNights(t *testing.T) {
	needsGit(t)
	t.Parallel()
	formats := [][]string{nil}
	if gitHasReftable(t) {
		formats = append(formats, []string{"--ref-format=reftable"})
	}
	rapid.Check(t, func(random *rapid.T) {
		n := &night{
			world: newWorldIn(random, t.TempDir(), map[string]string{".gitignore": ".env", ".env": "secret", "src/c": "c"}), random: random,
			writers: map[string]string{}, saved: map[string]bool{}, makers: map[string]string{},
		}
		n.git(append([]string{"init", "-q", "-b", "main", "--template="}, rapid.SampledFrom(formats).Draw(random, "format")...)...)
		n.commit("a", "first")
		turn{n.world, n.beginRun()}.over()
		for range rapid.IntRange(1, 3).Draw(random, "turns") {
			n.choose(map[string]func(){"one agent": n.soloRun, "two agents": n.sharedRuns})
			if n.chance("the person between runs") {
				n.personWorks()
			}
		}
		for len(n.lasting) > 0 {
			n.endBackground()
		}
		turn{n.world, n.beginRun()}.over()
		for _, content := range n.files() {
			n.saved[content] = true
		}
		n.checkLine()
		n.morning()
		n.git("fsck", "--strict")
	})
}
