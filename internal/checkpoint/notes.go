package checkpoint

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

// gaps says which of the selected work this undo cannot reach.
func (v *review) gaps() (notes []string) {
	isSince := v.named == ""
	if !isSince && !v.selection.Run {
		return nil
	}
	if !isSince && slices.ContainsFunc(v.chosen, func(r *record) bool { return r.Thinned }) || isSince && !v.prunedUntil().Before(v.selection.Since) {
		notes = append(notes, "This is not all of it: some of the checkpoints were pruned, so their changes remain.")
	}
	if v.damaged > 0 && v.hasLostRecords() {
		notes = append(notes, "This may not be all of it: a record in the store is damaged. 'yesman doctor' tells more.")
	}
	if len(v.skipped) > 0 {
		notes = append(notes, "This is not all of it: the saved state of "+naming(slices.Compact(v.skipped))+" is damaged. 'yesman doctor' tells more.")
	}
	if len(v.selection.Paths) == 0 {
		notes = append(notes, v.elsewhere()...)
	}
	return notes
}

// hasLostRecords reports whether a damaged line may have been one of the selection's. A kill leaves harmless ones.
func (v *review) hasLostRecords() bool {
	next := v.chosen[0].Seq
	for _, r := range v.log {
		if !r.Open && r.Seq >= next {
			if r.Seq > next {
				return true
			}
			next++
		}
	}
	return v.chosen[0].Seq == 0
}

// elsewhere names the other workspaces in which the selected runs changed something. With Since
// it also names those around or inside this one in which any agent did, since their files are this one's too.
func (v *review) elsewhere() (notes []string) {
	runs := map[string]bool{}
	for _, r := range v.chosen {
		runs[r.Run] = r.Run != ""
	}
	archives, _ := v.store.archives() // They were listed a moment ago.
	for _, a := range archives {
		if a.key == v.key {
			continue
		}
		steps := a.stepsInForce(v.selection.Since)
		if at := slices.IndexFunc(steps, func(r *record) bool { return runs[r.Run] }); at >= 0 {
			notes = append(notes, fmt.Sprintf("The run also changed %s; 'yesman undo %s --run' takes that back.", nameOf(steps[at].Workspace), steps[at].stepID()))
		} else if v.named == "" && len(steps) > 0 && v.overlaps(steps[0]) {
			notes = append(notes, fmt.Sprintf("Agents also worked in %s, which has checkpoints of its own; run the same undo there.", steps[0].Workspace))
		}
	}
	return notes
}

// stepsInForce returns the agents' records since a time that changed something and have not been taken back, newest first.
func (a archive) stepsInForce(since time.Time) (steps []*record) {
	records, _, _ := a.records("") // What cannot be read cannot be undone either.
	undone := undosInForce(records)
	for _, r := range slices.Backward(records) {
		if isAgents(r) && !r.IsEmpty() && !r.Open && undone[r.ID].IsZero() && !r.since().Before(since) {
			steps = append(steps, r)
		}
	}
	return steps
}

// overlaps reports whether another workspace's record is of a project that shares files with this workspace.
func (v *review) overlaps(r *record) bool {
	isProject := slices.ContainsFunc(r.Before, root.isWhole)
	return isProject && v.base != "" && (paths.Holds(v.base, r.base()) || paths.Holds(r.base(), v.base))
}

// uncovered says what the steps did that no checkpoint holds.
func (v *review) uncovered() (notes []string) {
	who := "the command"
	if v.named == "" || v.selection.Run {
		who = "a command"
	}
	for _, r := range v.chosen {
		if len(r.Beyond) > 0 {
			notes = append(notes, "Undo brings back files only, and "+who+" also "+strings.Join(r.Beyond, " and ")+".")
		}
		// A file that had no copy may have got one since. If it has not and must go back, it is listed as left alone.
		if r.Uncovered != "" && !strings.Contains(r.Uncovered, " with no copy, such as ") {
			notes = append(notes, "The checkpoint does not cover "+r.Uncovered+".")
		}
	}
	if first := v.chosen[0]; v.named == "" && first.Run != "" {
		at := slices.IndexFunc(v.log, func(r *record) bool { return r.Run == first.Run && isAgents(r) && !r.IsEmpty() && !r.Held })
		if at >= 0 && v.log[at].since().Before(v.selection.Since) {
			notes = append(notes, fmt.Sprintf("The first run began earlier, at %s, and what it did before the time given stays.", moment(v.log[at].Time)))
		}
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

// othersWork names what differs from the state before the first step, and is not the steps' doing.
func (v *review) othersWork(plans []folderPlan, force bool) (notes []string) {
	if len(v.selection.Paths) > 0 {
		return nil
	}
	var others, omitted, unsaved []string
	for _, plan := range plans {
		if !plan.first.isWhole() || !plan.now.isWhole() {
			continue
		}
		// Damage here costs only these notes.
		_ = v.reader.Compare("", plan.Before, plan.Now, func(inside string, then, now tree.Meta) (bool, error) {
			_, isOwn := plan.ownAt(inside)
			switch name := shown(v.base, plan.first, inside); {
			case path.Base(inside) == ".git":
				return false, nil
			case then.Kind == tree.Omitted && now.Kind == tree.Absent:
				omitted = append(omitted, name)
			case now.Kind == tree.Omitted && then.Kind == tree.Absent:
				unsaved = append(unsaved, name)
			case !isOwn && then.Kind != tree.Folder && now.Kind != tree.Folder:
				others = append(others, name)
			}
			return true, nil
		})
	}
	if len(others) > 0 && (!force || v.named != "") {
		notes = append(notes, "Other work since then stays, in "+naming(others)+".")
	}
	if len(omitted) > 0 {
		notes = append(notes, "Left out of checkpoints, so it does not come back: "+naming(omitted)+".")
	}
	if len(unsaved) > 0 {
		notes = append(notes, "New since then and left out of checkpoints, so it stays: "+naming(unsaved)+".")
	}
	return notes
}

func naming(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most-1], ", ") + " and " + text.Count(len(names)-most+1, "other")
}

// manifests are the files that say which dependencies a project has.
var manifests = strings.Fields(`package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock
	requirements*.txt pyproject.toml poetry.lock uv.lock pdm.lock Pipfile Pipfile.lock setup.py environment.yml pixi.lock
	Cargo.toml Cargo.lock go.mod go.sum Gemfile Gemfile.lock composer.json composer.lock pom.xml build.gradle build.gradle.kts
	*.csproj packages.lock.json pubspec.yaml pubspec.lock mix.exs mix.lock Podfile Podfile.lock Package.swift Package.resolved`)

func dependencyNote(undone []Change) []string {
	var changed []string
	for _, c := range undone {
		name := path.Base(c.Path)
		isManifest := slices.ContainsFunc(manifests, func(pattern string) bool {
			start, end, hasStar := strings.Cut(pattern, "*")
			return name == pattern || hasStar && strings.HasPrefix(name, start) && strings.HasSuffix(name, end)
		})
		if isManifest {
			changed = append(changed, c.Path)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return []string{"Install the dependencies again afterwards, because of " + naming(changed) + "."}
}
