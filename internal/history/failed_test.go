package history

import "testing"

func TestFailedCommandsCanBeFound(t *testing.T) {
	dir := t.TempDir()
	writer := NewWriter(dir)
	err := writer.Append(
		Record{ID: "asked", Kind: KindCommand, Outcome: Accepted},
		Record{ID: "unasked", Kind: KindCommand, Outcome: Ran, ExitCode: new(2)},
		Record{ID: "passed", Kind: KindCommand, Outcome: Accepted, ExitCode: new(0)},
		Record{ID: "running", Kind: KindCommand, Outcome: Accepted},
		Record{ID: "refused", Kind: KindCommand, Outcome: Failed},
	)
	if err != nil {
		t.Fatal(err)
	}
	if err := writer.Amend("asked", 1); err != nil {
		t.Fatal(err)
	}
	found, _, err := Read(dir, Filter{Outcome: CommandFailed})
	if err != nil || len(found) != 2 || found[0].ID != "asked" || found[1].ID != "unasked" {
		t.Errorf("got %+v, %v", found, err)
	}
}
