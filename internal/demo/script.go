package demo

import (
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/lsclient/lspb"
	"yesman/lsclient/lstest"
)

const (
	home        = "/home/dev"
	shopAPI     = home + "/code/shop-api"
	scrapedRepo = home + "/code/scraped-repo"
	website     = home + "/code/website"

	cartBefore = `export function total(cart: Cart): number {
  let sum = 0;
  for (const item of cart.items) sum += item.price;
  return sum;
}`
	cartAfter = `export function total(cart: Cart): number {
  const sum = cart.items.reduce((n, item) => n + item.price * item.quantity, 0);
  return applyDiscount(sum, cart.coupon);
}`
)

// agent plays one conversation. Its commands are only ever text.
type agent struct {
	ctx    context.Context
	server *lstest.Process
	lstest.Conversation
	seenAnswers int
}

// play runs every agent's part until ctx ends.
func play(ctx context.Context, server *lstest.Process) {
	server.SetQuota(quota())
	var agents sync.WaitGroup
	start := func(id, title, folder string, part func(*agent)) {
		a := &agent{ctx: ctx, server: server, Conversation: lstest.Conversation{ID: id, Title: title, Folders: []string{folder}}}
		server.Put(a.Conversation)
		server.Append(id, lstest.Message())
		agents.Go(func() { part(a) })
	}
	start("routine", "Add pagination to the orders endpoint", shopAPI, func(a *agent) {
		for ctx.Err() == nil {
			a.run(4*time.Second, "npm test", "git diff --stat", "npx tsc --noEmit", "rm -rf dist && npm run build", "npm run lint -- --fix")
		}
	})
	start("hold", "Free some disk space", shopAPI, func(a *agent) {
		a.run(0, "du -sh node_modules .cache", "npm cache verify && rm -rf node_modules/.cache ~/ .npm/_logs && npm ci")
		a.finish()
	})
	start("diff", "Apply coupons in the cart", website, func(a *agent) {
		a.rest(2 * time.Second)
		a.ask(lstest.Edit(website+"/src/cart.ts", cartBefore, cartAfter))
		a.run(time.Second, "npm test -- cart")
		a.finish()
	})
	start("loop", "Get the end-to-end tests to pass", website, func(a *agent) {
		for a.ask(lstest.FailingCommand("npx playwright test checkout", website)) {
			a.rest(400 * time.Millisecond)
		}
		a.finish()
	})
	start("finished", "Update the dependencies", website, func(a *agent) {
		a.run(1200*time.Millisecond, "npm outdated", "npm update")
		server.Append(a.ID, lstest.Done(lstest.Edit(website+"/package.json", `"vite": "7"`, `"vite": "8"`)))
		a.finish()
	})
	start("paused", "Try this repository's setup script", scrapedRepo, func(a *agent) {
		a.run(time.Second, "./setup.sh", "make")
		a.finish()
	})
	agents.Wait()
}

func (a *agent) run(gap time.Duration, commands ...string) {
	for _, command := range commands {
		a.ask(lstest.Command(command, a.Folders[0]))
		a.rest(gap)
	}
}

// ask waits for the answer to a step, and reports whether it was an accept.
func (a *agent) ask(step *lspb.Step) bool {
	index := a.server.Append(a.ID, step)
	for a.rest(100 * time.Millisecond) {
		answers := a.server.Answers(a.seenAnswers, 0)
		a.seenAnswers += len(answers)
		if i := slices.IndexFunc(answers, func(answer lstest.Answer) bool { return answer.Conversation == a.ID && answer.Index == index }); i >= 0 {
			return answers[i].Accept
		}
	}
	return false
}

func (a *agent) rest(d time.Duration) bool {
	select {
	case <-a.ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (a *agent) finish() {
	a.server.Append(a.ID, lstest.Thoughts(1)...)
	a.Idle = true
	a.server.Put(a.Conversation)
}

func quota() *lspb.QuotaSummary {
	bucket := func(window string, remaining float32, resetsIn time.Duration) *lspb.QuotaSummaryBucket {
		return &lspb.QuotaSummaryBucket{
			Window: window, ResetTime: timestamppb.New(time.Now().Add(resetsIn)),
			Remaining: &lspb.QuotaSummaryBucket_RemainingFraction{RemainingFraction: remaining},
		}
	}
	return &lspb.QuotaSummary{Groups: []*lspb.QuotaSummaryGroup{
		{DisplayName: "Gemini Models", Buckets: []*lspb.QuotaSummaryBucket{bucket("5h", 0.57, 3*time.Hour), bucket("weekly", 0.92, 140*time.Hour)}},
		{DisplayName: "Claude and GPT models", Buckets: []*lspb.QuotaSummaryBucket{bucket("5h", 0.16, 80*time.Minute), bucket("weekly", 0.34, 50*time.Hour)}},
	}}
}
