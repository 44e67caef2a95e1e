package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"

	"yesman/internal/api/socket"
	"yesman/internal/app/handover"
	"yesman/internal/app/instance"
	"yesman/internal/hook"
	"yesman/internal/platform/autostart"
	"yesman/internal/platform/desktop"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/notify"
)

// Install copies this program to the user's programs folder, enters it in the
// Start menu, PATH and Installed apps, and starts it in place of a running copy.
// The report says what was done.
func Install(ctx context.Context, version string) (report string, err error) {
	at, err := userPlaces()
	if err != nil {
		return "", err
	}
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	isUpgrade := at.isInstalled()
	err = at.add(program, version)
	// An upgrade keeps the person's choice of launch at login.
	if atLogin, _ := autostart.Enabled(); err == nil && (atLogin || !isUpgrade) {
		err = autostart.EnableProgram(at.folder.file(windowlessName))
	}
	if err != nil {
		return "", fmt.Errorf("cannot install: %w; try again, or clear up with 'yesman uninstall'", err)
	}
	moved := moveHooks(at.folder.file(consoleName))
	outcome, err := restart(ctx, at.folder.file(windowlessName))
	if err != nil {
		return "", fmt.Errorf("installed in %s, but cannot start it: %w", at.folder.path, err)
	}
	return fmt.Sprintf("Installed YesMan %s in %s.\n%s\nThe 'yesman' command works in terminals opened from now on.%s",
		version, at.folder.path, outcome, moved), nil
}

// moveHooks has the connected agents start the installed program, and returns lines that say so.
func moveHooks(program string) (lines string) {
	dirs, _ := paths.Locate() // The restart reports that failure.
	setup := hook.Local(dirs)
	setup.Program = program
	reports, err := setup.Mend(true)
	if err != nil {
		reports = append(reports, err.Error())
	}
	for _, report := range reports {
		lines += "\n" + report
	}
	return lines
}

// Uninstall ends the app and undoes [Install]. The settings, the history and
// the checkpoints stay.
func Uninstall(ctx context.Context) (report string, err error) {
	at, err := userPlaces()
	if err != nil {
		return "", err
	}
	dirs, err := paths.Locate()
	if err != nil {
		return "", err
	}
	report = "Removed YesMan."
	if !at.isInstalled() {
		report = "YesMan is not installed, and now neither runs nor starts at login."
	}
	_ = os.Chdir(filepath.Dir(at.folder.path)) // A program's current folder cannot be deleted.
	err = unlessStopped(socket.Client{RunDir: dirs.Run}.Quit(ctx))
	if err == nil {
		for _, line := range hook.Local(dirs).RemoveAll() {
			report += "\n" + line
		}
		err = errors.Join(autostart.Disable(), notify.Unregister(), at.remove())
	}
	if err != nil {
		return "", fmt.Errorf("cannot uninstall: %w", err)
	}
	report += fmt.Sprintf("\nAny settings and history stay in %s.", dirs.State)
	if _, err := os.Stat(dirs.Checkpoints()); err == nil {
		report += fmt.Sprintf("\nThe checkpoints stay too. They are copies of your workspaces' files, secrets included; to delete them, remove %s.", dirs.Checkpoints())
	}
	return report, nil
}

// restart starts program in place of a running app, with that app's pauses.
func restart(ctx context.Context, program string) (outcome string, err error) {
	if hasDesktop := desktop.Check() == nil; !hasDesktop { // A copy started from here would have no icon, and end with the session.
		return "This session has no desktop, so a running YesMan was left running. Start the new one from the Start menu, after 'yesman quit --keep-pauses'.", nil
	}
	dirs, err := paths.Locate()
	if err != nil {
		return "", err
	}
	if err := unlessStopped(handover.End(ctx, dirs.Run)); err != nil {
		return "", err
	}
	if err := desktop.StartDetached(program); err != nil {
		return "", err
	}
	return "YesMan is running; its icon may be behind the ^ beside the clock.", awaitStart(ctx, dirs)
}

// startPatience allows for an antivirus, which scans a new program before it may run.
const startPatience = 30 * time.Second

func awaitStart(ctx context.Context, dirs paths.Dirs) error {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	for {
		if _, err := (socket.Client{RunDir: dirs.Run}).Status(ctx); err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.New("it does not answer; run 'yesman' to see why")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func unlessStopped(err error) error {
	if errors.Is(err, instance.ErrNotRunning) {
		return nil
	}
	return err
}

// places are where an installation leaves its marks, but for the login entry.
type places struct {
	folder   programFolder
	shortcut string
	// These are keys of the current user.
	environmentKey, listingKey, toastKey string
}

func userPlaces() (places, error) {
	local, localErr := windows.KnownFolderPath(windows.FOLDERID_LocalAppData, windows.KF_FLAG_CREATE)
	menu, menuErr := windows.KnownFolderPath(windows.FOLDERID_Programs, windows.KF_FLAG_CREATE)
	if err := errors.Join(localErr, menuErr); err != nil {
		return places{}, fmt.Errorf("cannot find your folders: %w", err)
	}
	return places{
		// The attic is not %TEMP%, which may be on another volume.
		folder:         programFolder{path: filepath.Join(local, "Programs", "YesMan"), attic: filepath.Join(local, "Temp")},
		shortcut:       filepath.Join(menu, "YesMan.lnk"),
		environmentKey: `Environment`,
		listingKey:     `Software\Microsoft\Windows\CurrentVersion\Uninstall\YesMan`,
		toastKey:       `Software\Classes\AppUserModelId\YesMan`, // The first notification makes it.
	}, nil
}

func (p places) isInstalled() bool { return keyExists(p.listingKey) }

func (p places) add(program, version string) error {
	contents, err := filesFrom(program)
	if err != nil {
		return err
	}
	if err := p.folder.write(contents); err != nil {
		return err
	}
	if err := writeShortcut(p.shortcut, p.folder.file(windowlessName), p.folder.file(iconName)); err != nil {
		return fmt.Errorf("the Start menu entry: %w", err)
	}
	if err := editPath(p.environmentKey, func(list string) string { return withEntry(list, p.folder.path) }); err != nil {
		return err
	}
	return writeListing(p.listingKey, p.folder, version, contents)
}

// remove leaves the entry in Installed apps until all else is gone, so that a
// failed removal can be tried again from there.
func (p places) remove() error {
	err := errors.Join(
		unlessMissing(os.Remove(p.shortcut)),
		editPath(p.environmentKey, func(list string) string { return withoutEntry(list, p.folder.path) }),
		deleteKey(p.toastKey),
		p.folder.remove(),
	)
	if err != nil {
		return err
	}
	return deleteKey(p.listingKey)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
