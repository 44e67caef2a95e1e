package demo

import (
	"context"
	"sync"
	"time"

	"yesman/internal/hook"
	"yesman/lsclient/sim"
)

const (
	home        = "/home/dev"
	shopAPI     = home + "/code/shop-api"
	scrapedRepo = home + "/code/scraped-repo"
)

// part is one conversation of the play.
type part struct {
	id, title, folder string
	after             time.Duration // so that a newcomer meets one thing at a time
	act               func(*actor)
}

// play runs every agent's part until ctx ends.
func play(ctx context.Context, server *sim.Process, hub *hook.Hub, terminal terminalAgent) {
	server.SetQuota(quota())
	var agents sync.WaitGroup
	updated := make(chan struct{})
	agents.Go(func() {
		defer close(updated)
		terminal.play(ctx, hub)
	})
	for _, p := range parts(terminal.site, updated) {
		a := &actor{ctx: ctx, server: server, Conversation: sim.Conversation{ID: p.id, Title: p.title, Folders: []string{p.folder}}}
		agents.Go(func() {
			if a.rest(p.after) {
				server.Put(a.Conversation)
				server.Append(a.ID, sim.Request(p.title))
				p.act(a)
			}
		})
	}
	agents.Wait()
}

// parts are Antigravity's. updated is closed once the terminal agent has left the website.
func parts(site website, updated <-chan struct{}) []part {
	return []part{
		{"routine", "Add pagination to the orders endpoint", shopAPI, 0, func(a *actor) {
			for a.goesOn() {
				a.run(4*time.Second, "npm test", "git diff --stat", "npx tsc --noEmit", "rm -rf dist && npm run build", "npm run lint -- --fix")
			}
		}},
		{"hold", "Free some disk space", shopAPI, 0, func(a *actor) {
			a.run(0, "du -sh node_modules .cache", "npm cache verify && rm -rf node_modules/.cache ~/ .npm/_logs && npm ci")
			a.finish("I have looked at the caches.")
		}},
		{"loop", "Get the end-to-end tests to pass", shopAPI, 0, func(a *actor) {
			for a.ask(sim.FailingCommand("npx playwright test checkout", shopAPI)) {
				a.rest(400 * time.Millisecond)
			}
			a.finish("The checkout test still fails.")
		}},
		{"paused", "Try this repository's setup script", scrapedRepo, 0, func(a *actor) {
			a.run(time.Second, "./setup.sh", "make")
			a.finish("The project builds.")
		}},
		{"diff", "Apply coupons in the cart", shopAPI, 2 * time.Second, func(a *actor) {
			a.ask(sim.Edit(shopAPI+"/"+cartFile, cartBefore, cartAfter))
			a.run(time.Second, "npm test -- cart")
			a.finish("I have run the cart's tests.")
		}},
		{"loss", "Set the site up with Vite", string(site), 3 * time.Second, func(a *actor) {
			<-updated // Otherwise the other agent's command would share the blame.
			a.rest(time.Second)
			a.edit(site, ".env", "VITE_API_URL=")
			a.edit(site, cartFile, cartStub)
			a.perform("npx create-vite . --template vanilla --overwrite", site.scaffold)
			a.rest(time.Second)
			a.finish("The site now uses Vite.")
		}},
		{"stall", "Add the orders table", shopAPI, 4 * time.Second, func(a *actor) {
			a.ask(sim.App.Run(sim.Run{Line: "npx prisma migrate dev", Cwd: shopAPI, Lasts: true, Output: "Enter a name for the new migration:"}))
		}},
		{"dead", "Document the API", shopAPI, 8 * time.Second, func(a *actor) {
			a.run(time.Second, "npx typedoc")
			a.end(sim.Errored, sim.NoCapacity())
			a.awaitMessage()
			a.run(time.Second, "npx markdownlint docs")
			a.finish("Every endpoint is documented.")
		}},
		{"plan", "Move the sessions to Redis", shopAPI, 12 * time.Second, func(a *actor) {
			a.rest(time.Second)
			a.end(sim.Finished, sim.App.Plan("Keep sessions in Redis, behind the present interface"))
			a.awaitMessage()
			a.run(time.Second, "npm install ioredis", "npm test -- sessions")
			a.finish("The sessions are in Redis.")
		}},
		{"question", "Send a receipt after each order", shopAPI, 15 * time.Second, func(a *actor) {
			a.ask(sim.Choice("How should the receipt be sent?", false, "As an email (Recommended)", "As a PDF to download"))
			a.run(time.Second, "npm test -- receipts")
			a.finish("Each order now gets a receipt.")
		}},
	}
}
