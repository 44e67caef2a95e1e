package page

import (
	"context"
	"fmt"
	"testing"

	"yesman/internal/api"
	"yesman/internal/checkpoint"
)

// These are the cases of TestPage that are about losses.

// showLosses puts the store's open losses into the status, as the engine lists them.
func (p project) showLosses() {
	p.tb.Helper()
	losses, err := p.options.Checkpoints.Losses(p.tb.Context(), checkpoint.Filter{})
	p.must(err)
	p.engine.Update(func(s *api.Status) {
		s.Losses = nil
		for _, l := range losses {
			if l.IsOpen() {
				s.Losses = append(s.Losses, api.Loss{
					ID: l.ID, Checkpoint: l.ID, Time: l.Time, Workspace: l.Workspace, WorkspaceName: "shop", RunID: l.Run,
					Text: l.Text, Summary: l.Summary, Files: l.Missing, NoCopy: l.NoCopy, Serious: l.Serious,
				})
			}
		}
	})
}

func keepsLossesUntilTheyAreBack(browser context.Context, t *testing.T) {
	start := files{".env": "TOKEN=only-here\n", "unrelated": "1"}
	for i := range 55 {
		start[fmt.Sprint("data/", i)] = fmt.Sprint("row ", i)
	}
	p := newFixture(t).newProject(start)
	p.play("./clean.sh", files{"data": gone, "unrelated": "2"})
	p.play("./reset.sh", files{".env": gone})
	p.record(finishedRun("r", ""))
	p.showLosses()
	b := openTab(browser, t, p.fixture)
	const both = "55 files lost in shop.|1 file lost in shop."
	b.waitTexts("#losses strong", both)
	b.waitText("#losses .notice:last-child", "deleted 1 file: .env")
	b.waitText(".run", "56 files lost")
	b.waitCount(".run > summary [data-name=check]", 0)
	b.waitText("#night-sentence", "2 things need you.")

	b.click("#losses .review")
	b.click(".file:last-child .undo-file")
	b.click("#question .confirm")
	b.waitText("#question", "Reverted 1 file")
	p.showLosses()
	b.waitText(".run", "Undo used")
	b.want(texts("#losses strong"), both)

	b.click("#question .cancel")
	b.click("#changes .undo")
	b.click("#question .confirm")
	b.waitText("#question", "Brought back 55 files")
	p.showLosses()
	b.waitTexts("#losses strong", "1 file lost in shop.")
	b.click("#question .cancel")
	b.click("#changes header > button")
	b.click("#losses .dismiss")
	b.waitText("#night-sentence", "nothing needs you.")
}

func listsEveryLoss(browser context.Context, t *testing.T) {
	f := newFixture(t)
	f.engine.Update(func(s *api.Status) {
		for i := range 6 {
			s.Losses = append(s.Losses, api.Loss{ID: fmt.Sprint(i), WorkspaceName: markup, Text: fmt.Sprint("rm ", i), Summary: markup, Files: 1, Serious: i == 5})
		}
	})
	b := openTab(browser, t, f)
	b.waitTexts("#losses code", "rm 5|rm 0|rm 1|rm 2")
	b.waitText("#losses", markup+". "+markup)
	b.click("#losses .dismiss")
	b.waitTexts("#night-sentence", "5 files were lost.")
	b.click("#more-losses")
	b.waitTexts("#losses code", "rm 0|rm 1|rm 2|rm 3|rm 4")
	b.resize(390, 800)
	b.wantFit()
	f.wantCalls(api.Request{Action: api.Dismiss, ID: "5"})
}

func raisesNothingForRoutine(browser context.Context, t *testing.T) {
	start, formatted := files{".gitignore": "dist\n"}, files{}
	for i := range 30 {
		source := fmt.Sprintf("src/%d.ts", i)
		start[source], formatted[source] = fmt.Sprint("let a=", i), fmt.Sprint("let a = ", i)
		start[fmt.Sprintf("dist/%d.js", i)] = fmt.Sprint("built ", i)
	}
	p := newFixture(t).newProject(start)
	p.commitAll()
	p.git("switch", "--orphan", "empty")
	p.git("commit", "--allow-empty", "--message=Nothing")
	p.git("switch", "main")
	for _, branch := range []string{"empty", "main"} {
		p.step(checkpoint.Step{Kind: checkpoint.KindCommand, Text: "git switch " + branch}, func() { p.git("switch", branch) })
	}
	p.play("prettier --write .", formatted)
	p.play("rm -rf dist", files{"dist": gone})
	p.showLosses()
	b := openTab(browser, t, p.fixture)
	b.click(".run summary")
	b.waitText(".timeline li:last-child", "30 deleted")
	b.waitText("#night-sentence", "nothing needs you.")
	b.want(texts("#losses, .run .badge"), "")
}
