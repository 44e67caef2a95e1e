package guard_test

import (
	"testing"

	"yesman/internal/guard"
)

func TestAnyShell(t *testing.T) {
	for command, want := range map[string]guard.Rule{
		`Remove-Item -Recurse C:\data`:         guard.DeleteOutside,
		`rd /s /q %USERPROFILE%`:               guard.DeleteOutside,
		`rm -rf /c/Users/dev`:                  guard.DeleteOutside,
		`rm -rf "$HOME/x"`:                     guard.DeleteOutside,
		`echo 'a & rd /s /q C:\data & echo b'`: guard.DeleteOutside,

		`rm -rf /tmp/x /d/work/app/dist`:                                 "",
		`rd /s /q C:\Users\dev\AppData\Local\Temp\x`:                     "",
		`rm -Recurse -Force C:\Users\dev\AppData\Local\Temp\x`:           "",
		`$d = 'dist'; rm -Recurse "$d/x"`:                                "",
		`ls | ? { $_.Name -like 'tmp*' } | Remove-Item -Recurse`:         "",
		`if (Test-Path dist) { rm dist -r }`:                             "",
		`for d in a b; do rm -r "$d/x"; done`:                            "",
		`cd /d D:\work\app\web && rd /s /q dist`:                         "",
		"cat > a.sh <<'E'\ngit reset --hard\nE":                          "",
		"@'\nit's\ngit reset --hard\n'@ | Set-Content a.txt":             "",
		"@'\ngit reset --hard\n'@ | Set-Content a.txt":                   "",
		"git commit -m \"Stop using it\n\ngit reset --hard loses work\"": "",
	} {
		r := request(guard.PowerShell, command)
		r.Shell = guard.AnyShell
		if got := judge(r, guard.Policy{}); got.Rule != want {
			t.Errorf("%s: got %+v, want rule %q", command, got, want)
		}
	}
	for command, writes := range map[string]bool{"git status": false, "Get-Content a": false, "ls -la": false, "echo 'a > b'": true} {
		if got := guard.Examine(t.Context(), guard.Request{Command: command, Shell: guard.AnyShell, Dirs: windowsDirs}, guard.Policy{}); got.Writes != writes {
			t.Errorf("%s: got %+v", command, got)
		}
	}
	if got := judge(guard.Request{Command: "rm -rf 'x", Shell: guard.AnyShell, Dirs: posixDirs}, guard.Policy{}); got.Rule != guard.Unreadable {
		t.Errorf("with POSIX paths: got %+v", got)
	}
}

func TestOrdinaryCommandsInAnyShell(t *testing.T) {
	for _, path := range []string{routineList, kindsList, ordinaryList} {
		for _, entry := range readList(t, path) {
			if entry.Want == "hold" || path == kindsList && entry.Shell == guard.Posix { // Those name a POSIX system's folders.
				continue
			}
			if got := judge(guard.Request{Command: entry.Command, Shell: guard.AnyShell, Dirs: windowsDirs}, guard.Policy{}); got.Hold {
				t.Errorf("%s: got %+v", entry.Command, got)
			}
		}
	}
}
