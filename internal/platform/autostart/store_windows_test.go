package autostart

import (
	"crypto/rand"
	"testing"

	"golang.org/x/sys/windows/registry"
)

// scratchRunKey lies away from the real Run key, and is deleted after the test.
func scratchRunKey(t *testing.T) runKey {
	parent := `Software\yesman-test-` + rand.Text()
	t.Cleanup(func() {
		for _, key := range []string{`\Run`, `\Explorer\StartupApproved\Run`, `\Explorer\StartupApproved`, `\Explorer`, ""} {
			must(t, ignoreMissing(registry.DeleteKey(registry.CURRENT_USER, parent+key)))
		}
	})
	return runKeyUnder(parent)
}

func TestRunKey(t *testing.T) { testStore(t, scratchRunKey(t)) }

func TestEnablingUndoesTaskManagersSwitch(t *testing.T) {
	s, program := scratchRunKey(t), makeProgram(t, t.TempDir(), "yesmanw.exe")
	must(t, enable(s, program))
	key, _, err := registry.CreateKey(registry.CURRENT_USER, s.approved, registry.SET_VALUE)
	must(t, err)
	defer key.Close()
	must(t, key.SetBinaryValue(valueName, []byte{3, 0, 0, 0}))
	expectEnabled(t, s, false, "switched off in Task Manager")
	must(t, enable(s, program))
	expectEnabled(t, s, true, "enabled again")
}
