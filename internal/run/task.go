package run

import (
	"yesman/internal/agent"
	"yesman/internal/platform/lazy"
)

// Agents seldom mark a server or a watcher as meant to last, so it is also known by its words or its output.
var (
	lastingCommand = lazy.Regexp(`(?i)(^|[\s;&|(])(` +
		`(npm|pnpm|yarn|bun|deno|make|just|task|next|nuxt|astro|ng|expo|wrangler|netlify|vercel)( run| task)? (dev|start|serve|preview|watch|storybook)(:\S+)?|` +
		`serve|server|runserver|http\.server|http-server|live-server|uvicorn|gunicorn|nodemon|bootRun|spring-boot:run|flask run|` +
		`watch|--watch(All)?|tail -f|compose up|port-forward)($|[\s;&|)])`)
	lastingOutput = lazy.Regexp(`(?i)\b(listening|serving|running) (on|at)\b|watching for|(localhost|127\.0\.0\.1|0\.0\.0\.0):\d`)
)

func isMeantToLast(step agent.Step) bool {
	return step.Daemon || lastingCommand().MatchString(step.Command.Line) ||
		lastingOutput().MatchString(step.LastLine) && !waitingLine().MatchString(step.LastLine)
}

// awaitedTask returns a command of this run that has outlasted the turn and is
// meant to end. Its end wakes the agent, so the run has not finished.
func (r *Run) awaitedTask(s Situation) (task agent.Step, found bool) {
	if r.stopped || s.Top.atWork() || s.Top.Ending == nil || s.Top.Ending.Outcome != agent.Done {
		return agent.Step{}, false
	}
	for _, m := range s.Members {
		for _, step := range m.Underway {
			isOlder := !step.Started.IsZero() && step.Started.Before(s.Top.LastMessage)
			if m.Listed && step.Background && step.Command.Line != "" && !isOlder && !isMeantToLast(step) {
				task = step
				found = true
			}
		}
	}
	return task, found
}
