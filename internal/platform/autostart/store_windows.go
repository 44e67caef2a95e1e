package autostart

import (
	"errors"

	"golang.org/x/sys/windows/registry"
)

const valueName = "YesMan"

func systemStore() store { return runKeyUnder(`Software\Microsoft\Windows\CurrentVersion`) }

// runKey names two keys of the current user: the entry's, and that of Task Manager's switch for it.
type runKey struct{ run, approved string }

func runKeyUnder(parent string) runKey {
	return runKey{parent + `\Run`, parent + `\Explorer\StartupApproved\Run`}
}

func (r runKey) read() (on bool, program string, err error) {
	var command string
	var approval []byte
	err = errors.Join(
		withKey(r.run, registry.QUERY_VALUE, func(key registry.Key) (err error) {
			command, _, err = key.GetStringValue(valueName)
			return err
		}),
		withKey(r.approved, registry.QUERY_VALUE, func(key registry.Key) (err error) {
			approval, _, err = key.GetBinaryValue(valueName)
			return err
		}),
	)
	on, program = parseRunValue(command, approval)
	return on, program, err
}

func (r runKey) write(program string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, r.run, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	if err := key.SetStringValue(valueName, formatRunValue(program)); err != nil {
		return err
	}
	// An earlier "Disable" in Task Manager would outlast the new entry.
	return deleteValue(r.approved)
}

func (r runKey) remove() error { return errors.Join(deleteValue(r.run), deleteValue(r.approved)) }

func deleteValue(path string) error {
	return withKey(path, registry.SET_VALUE, func(key registry.Key) error { return key.DeleteValue(valueName) })
}

// withKey takes a missing key or value for no error.
func withKey(path string, access uint32, use func(registry.Key) error) error {
	key, err := registry.OpenKey(registry.CURRENT_USER, path, access)
	if err != nil {
		return ignoreMissing(err)
	}
	defer key.Close()
	return ignoreMissing(use(key))
}
