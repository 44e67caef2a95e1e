package lsclient

import (
	"fmt"
	"time"

	"yesman/internal/agent"
)

const (
	// A server that is back within returnTime has restarted, and one that lasts for steadyTime has recovered.
	returnTime = 2 * time.Minute
	steadyTime = 10 * time.Minute
	// Fewer restarts in a row than tooManyRestarts may be an update, or a window that was reloaded.
	tooManyRestarts = 3
)

// job is what a server has in common with the one that replaces it.
type job struct{ product, workspaceID, addedDir string }

func jobOf(p Process) job { return job{p.Product, p.workspaceID, p.addedDir} }

// restarts counts, for each job, how often in a row its server has ended and returned.
// It belongs to the goroutine that scans.
type restarts map[job]*streak

type streak struct {
	count     int
	changedAt time.Time
	away      bool
}

func (r restarts) ended(p Process) {
	if p.inTerminal { // The person starts and ends those all day.
		return
	}
	s := r[jobOf(p)]
	if s == nil {
		s = &streak{}
		r[jobOf(p)] = s
	}
	s.away = true
	s.changedAt = time.Now()
}

func (r restarts) started(p Process) {
	if s := r[jobOf(p)]; s != nil && s.away && !p.inTerminal {
		*s = streak{count: s.count + 1, changedAt: time.Now()}
	}
}

// troubles also forgets the streaks that are over.
func (r restarts) troubles() (troubles []agent.Trouble) {
	for job, s := range r {
		switch age := time.Since(s.changedAt); {
		case age > steadyTime, s.away && age > returnTime:
			delete(r, job)
		case s.count >= tooManyRestarts:
			troubles = append(troubles, agent.Trouble{
				Subject: fmt.Sprint("restarts ", job),
				Text: "The server of " + job.product + " keeps ending and starting again, which cuts its runs short. " +
					"Restart Antigravity, and check that the computer has memory to spare.",
			})
		}
	}
	return troubles
}
