package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"yesman/internal/checkpoint"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

// checkTime bounds the reading of the store.
const checkTime = 30 * time.Second

// checkpoints reads every saved copy. Damage is a warning, since prompts are still answered.
func (e *examination) checkpoints(ctx context.Context, dirs paths.Dirs) {
	const subject, mostNamed = "checkpoints", 5
	const repair = " To give up what is damaged and keep the rest, run 'yesman checkpoints --repair'."
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	health, err := checkpoint.Open(dirs.State).Check(ctx)
	summary := fmt.Sprintf("%d in %s, taking %s in %s", health.Checkpoints, text.Count(health.Workspaces, "workspace"),
		humanize.Bytes(uint64(health.Size)), e.path(dirs.Checkpoints()))
	for _, problem := range health.Problems {
		e.warn("disk", text.Line(problem, 0))
	}
	switch {
	case health.UnreadableLines > 0:
		e.warn(subject, summary+"; "+text.Count(health.UnreadableLines, "damaged record")+", so old checkpoints are not dropped."+repair)
	case len(health.Damaged) > 0:
		e.warn(subject, fmt.Sprintf("%s; %d damaged, such as %s. Undo uses only copies that are whole, and files that still exist are saved afresh.",
			summary, len(health.Damaged), strings.Join(health.Damaged[:min(len(health.Damaged), mostNamed)], ", "))+repair)
	case errors.Is(err, context.DeadlineExceeded):
		e.note(subject, summary+"; no damage in as much as could be read in "+text.Duration(checkTime))
	case err != nil:
		e.result(subject, "", err)
	case health.GivenUp > 0:
		e.note(subject, fmt.Sprintf("%s; every copy is whole but for those given up, in %s", summary, text.Count(health.GivenUp, "checkpoint")))
	case health.Workspaces == 0:
		e.ok(subject, "none yet; they will be in "+e.path(dirs.Checkpoints()))
	default:
		e.ok(subject, summary+"; every copy is whole")
	}
}
