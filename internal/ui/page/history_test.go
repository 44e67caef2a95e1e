package page

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"yesman/internal/history"
)

// These are the cases of TestPage that are about the history.

const commands = ".record code"

// fromNoon moves records that were made just now to a time at which no day ends among them.
func fromNoon(daysAgo int, records ...history.Record) []history.Record {
	now := time.Now()
	noon := time.Date(now.Year(), now.Month(), now.Day()-daysAgo, 12, 0, 0, 0, time.Local)
	for i := range records {
		records[i].Time = noon.Add(records[i].Time.Sub(now))
	}
	return records
}

func searchesHistory(browser context.Context, t *testing.T) {
	f := newFixture(t)
	held := acceptedCommand("c2", "git clean", 2*time.Second)
	held.Outcome, held.Workspace = history.Held, site
	f.record(acceptedCommand("c1", "npm ci", 30*time.Hour), acceptedCommand("c1", "npm ls", 3*time.Second), held, acceptedCommand("c1", "npm test", time.Second))
	b := openTab(browser, t, f)
	b.press("/")
	b.waitTexts(commands, "npm test|npm ls|git clean|npm ci")
	b.want(texts(".conversation .name bdi"), "About c1|shop|About c2|site|About c1|shop")

	b.press("npm")
	b.waitTexts(commands, "npm test|npm ls|npm ci")
	b.choose("since", "Last hour")
	b.waitTexts(commands, "npm test|npm ls")
	f.record(acceptedCommand("c1", "npm run build", 0), history.Record{Kind: history.KindProblem, Text: "disk full", Outcome: history.Failed})
	b.waitTexts(commands, "npm run build|npm test|npm ls")
	b.wantFocus("[name=text]")
	b.choose("outcome", "Held")
	b.waitText("#log .empty", "No record matches")
	b.press(strings.Repeat(kb.Backspace, len("npm")))
	b.waitTexts(commands, "git clean")
	b.choose("outcome", "Any outcome")
	b.waitText(".conversation", "Problems and quota")
	b.choose("workspace", "site")
	b.waitTexts(commands, "git clean")
}

func pagesThroughHistory(browser context.Context, t *testing.T) {
	f := newFixture(t)
	f.record(fromNoon(1, acceptedCommands(300)...)...)
	b := openTabAt(browser, t, f.address+"#history")
	b.waitCount(".conversation", 4)
	b.click("#log > .more")
	b.waitCount(".conversation", 6)
	b.waitCount("#log > .more[hidden]", 1)
	b.click(".conversation:first-of-type .more")
	b.waitCount(".conversation:first-of-type .record", 50)

	b.click(".conversation:nth-of-type(2) .record:last-child summary")
	focused := b.eval("document.activeElement.textContent")
	f.record(fromNoon(1, acceptedCommand("c4", "pushes the focused record out", -time.Minute))...)
	b.waitText(".conversation:nth-of-type(2)", "pushes")
	b.want("document.activeElement.textContent", focused)
}

func searchesAsPeopleType(browser context.Context, t *testing.T) {
	f := newFixture(t)
	browse := acceptedCommand("c2", "npx playwright test checkout", time.Second)
	browse.Workspace, browse.Cwd = site, site
	f.record(acceptedCommand("c1", "npm outdated", 2*time.Second), browse)
	b := openTab(browser, t, f)
	for typed, want := range map[string]string{"npm outdated ": "npm outdated", "playwright checkout": browse.Text, "~/site": browse.Text} {
		b.press("/" + typed)
		b.waitTexts(commands, want)
		b.press(kb.Escape)
		b.waitCount(commands, 2)
	}
}

func keepsAndClearsFilters(browser context.Context, t *testing.T) {
	f := newFixture(t)
	f.record(acceptedCommand("c1", "npm ci", 2*time.Second), acceptedCommand("c1", "ls", time.Second))
	b := openTab(browser, t, f)
	b.press("/zzz")
	b.waitText("#log .empty", "No record matches")
	b.press(kb.Escape)
	b.waitTexts(commands, "ls|npm ci")
	b.want(query("[name=text]")+".value", "")

	b.press("/npm")
	b.choose("workspace", "shop")
	b.choose("since", "Last hour")
	b.waitTexts(commands, "npm ci")
	b.do(chromedp.Reload())
	b.waitTexts(commands, "npm ci")
	b.want(`[...new FormData(`+query("#filters")+`).values()].join()`, "npm,"+idOf(shop)+",,1h")
}

func countsLongConversations(browser context.Context, t *testing.T) {
	f := newFixture(t)
	long := acceptedCommands(702)
	for i := range long {
		long[i].Conversation, long[i].Title = "c0", "Long"
	}
	f.record(fromNoon(2, long...)...)
	f.record(fromNoon(1, acceptedCommand("c0", "second day", 0))...)
	f.record(acceptedCommand("c0", "third day", 0))
	b := openTabAt(browser, t, f.address+"#history")
	b.waitTexts(".conversation .counts", "Antigravity · 1 accepted|Antigravity · 1 accepted|Antigravity · 702 accepted")
	b.want(texts("#log .records .period")+`.split("|").slice(0, 2)`, "Today,Yesterday")
	b.waitText(".conversation:last-child .more", "Show 697 more")
	b.click(".conversation:last-child .more")
	b.waitCount(".conversation:last-child .record", 702)
	b.show("overview")
	b.waitText(".run:last-child", "702 accepted")
	f.record(ranCommand("r", "first", 0, 48*time.Hour), ranCommand("r", "second", 0, 24*time.Hour), ranCommand("r", "third", 0, 0))
	b.waitText(".run", "About r")
	b.click(".run summary")
	b.waitCount(".timeline .day", 3)
}
