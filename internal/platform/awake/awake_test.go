//go:build windows || darwin

package awake

import "testing"

func TestTheSystemGrantsTheRequest(t *testing.T) {
	release, err := Prevent(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	release()
	release()
}
