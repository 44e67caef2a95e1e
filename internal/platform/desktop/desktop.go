// Package desktop asks things of the person's desktop session: whether there
// is one, whether it can show a tray icon, and to open a page or a file.
package desktop

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
)

// Open shows a web address in the browser, and does not wait for it to close.
func Open(address string) error {
	// Anything else could name a program. No error quotes the address: it may hold a token.
	if parsed, err := url.Parse(address); err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("cannot open the browser: the address is not http or https")
	}
	if err := browse(address); err != nil {
		return fmt.Errorf("cannot open the browser: %w", err)
	}
	return nil
}

// Edit shows a text file in the desktop's editor, and does not wait for it to close.
func Edit(path string) error {
	absolute, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(absolute)
	}
	if err == nil {
		err = edit(absolute)
	}
	if err != nil {
		return fmt.Errorf("cannot open an editor for %s: %w", path, err)
	}
	return nil
}
