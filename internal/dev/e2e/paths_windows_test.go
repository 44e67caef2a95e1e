package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

// onDrive makes a folder at the top of the system's drive, and files in it. The
// world's own folders lie in the temp folder, where the guard lets more pass.
func (w *world) onDrive(files ...string) string {
	w.Helper()
	top, err := os.MkdirTemp(filepath.VolumeName(w.root)+`\`, "yesman e2e Zoë ")
	w.must(err)
	w.Cleanup(func() { _ = os.RemoveAll(top) })
	for _, name := range files {
		w.must(os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		w.must(os.WriteFile(filepath.Join(top, name), []byte(name+"\r\n"), 0o600))
	}
	return top
}

func TestTheGuardOnWindowsPaths(t *testing.T) {
	scenario(t, func(w *world) {
		top := w.onDrive(`shop\src\main.go`, `shop\dist\app.js`, `shop-old\notes.txt`, `photos\cat.jpg`)
		folder := filepath.Join(top, "shop")
		shop := w.spawn(sim.Options{Folders: []string{folder}}).chat(folder)
		w.startHeadless()
		run := func(shell, line string) prompt {
			return shop.ask(shop.server.generation.Run(sim.Run{Line: strings.ReplaceAll(line, "TOP", top), Cwd: folder, Shell: shell}))
		}
		for _, inside := range [][2]string{
			{"powershell", `Remove-Item -Recurse -Force .\dist`},
			{"powershell", `Remove-Item -Recurse -Force 'TOP\SHOP\Dist'`},
			{"cmd", `rmdir /s /q "TOP\shop\dist"`},
			{"bash", `rm -rf dist`},
			{"", `npm test`},
		} {
			run(inside[0], inside[1]).awaitAccept()
		}
		gitBashTop := "/" + strings.ToLower(top[:1]) + filepath.ToSlash(top[2:])
		for _, outside := range [][2]string{
			{"powershell", `Remove-Item -Recurse -Force ..\photos`},
			{"powershell", `Remove-Item -Recurse -Force 'TOP\shop-old'`},
			{"powershell", `Remove-Item -Recurse -Force '\\?\TOP\photos'`},
			{"cmd", `cd .. && rmdir /s /q photos`},
			{"bash", `rm -rf "` + gitBashTop + `/photos"`},
			{"", `rmdir /s /q "TOP\photos"`},
		} {
			held := run(outside[0], outside[1])
			w.wantIn(w.awaitPending(1)[0].Reason, "outside the workspace")
			w.yesman("reject", w.awaitPending(1)[0].ID)
			if held.awaitAnswer().Accept {
				w.Errorf("%s was accepted", outside[1])
			}
			w.awaitPending(0)
		}
	})
}

func TestUndoOnWindowsPaths(t *testing.T) {
	scenario(t, func(w *world) {
		deep := strings.Repeat(`a long folder name\`, 16) + "deep.txt" // It is past MAX_PATH.
		files := []string{`src\main.go`, `src\山田.txt`, `src\read-only.txt`, `Readme.md`, deep}
		folder := w.onDrive(files...)
		at := func(name string) string { return filepath.Join(folder, name) }
		w.must(os.Chmod(at(`src\read-only.txt`), 0o400))
		shop := w.spawn(sim.Options{Folders: []string{folder}}).chat(folder)
		played := make(chan error, 1)
		shop.server.OnAccept(func(sim.Answer) {
			played <- errors.Join(os.RemoveAll(at("src")), os.Remove(at(deep)),
				os.Rename(at("Readme.md"), at("README.md")), os.WriteFile(at("new.txt"), nil, 0o600))
		})
		w.startHeadless()
		shop.ask(shop.server.generation.Run(sim.Run{Line: "npm run tidy", Cwd: folder, Shell: "powershell"})).awaitAccept()
		w.must(<-played)
		shop.server.End(shop.ID, sim.Finished)
		w.eventually("the change is known", func() bool { return strings.Contains(w.try(folder, "diff", "last", "--json").stdout, `"src/main.go"`) })

		if undone := w.try(strings.ToUpper(folder), "undo", "last", "--yes"); undone.status != 0 {
			w.Fatalf("%+v", undone)
		}
		for _, name := range files {
			if got := w.read(at(name)); got != name+"\r\n" {
				w.Errorf("%s holds %q", name, got)
			}
		}
		entries, err := os.ReadDir(folder)
		w.must(err)
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if want := []string{"Readme.md", "a long folder name", "src"}; !slices.Equal(names, want) {
			w.Errorf("the workspace holds %q, want %q", names, want)
		}
		if info, err := os.Stat(at(`src\read-only.txt`)); err != nil || info.Mode().Perm()&0o200 != 0 {
			w.Errorf("the read-only file came back as %v, %v", info, err)
		}
	})
}
