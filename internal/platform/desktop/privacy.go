package desktop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"

	"yesman/internal/platform/deadline"
)

// consentPatience is how long the person has to answer the system's question.
const consentPatience = 2 * time.Minute

// AskForFolder makes macOS ask now whether YesMan may read a workspace, while the
// person is there. The first look into Documents, Desktop or Downloads otherwise
// blocks a command's checkpoint, perhaps at night. It waits for the answer, so call
// it in the background, and it fails only if the answer was no. On other systems it
// returns at once.
func AskForFolder(ctx context.Context, path string) error {
	if runtime.GOOS != "darwin" {
		return nil
	}
	return awaitConsent(ctx, path, func() error {
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		return folder.Close()
	})
}

func awaitConsent(ctx context.Context, path string, look func() error) error {
	_, err := deadline.Within(ctx, consentPatience, func(context.Context) (struct{}, error) { return struct{}{}, look() })
	if errors.Is(err, syscall.EPERM) { // A folder's own permissions give EACCES.
		return fmt.Errorf("macOS keeps YesMan out of %s, so commands there cannot be undone; "+
			"allow it in System Settings > Privacy & Security > Files & Folders", path)
	}
	return nil
}
