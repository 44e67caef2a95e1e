package install

import (
	"bytes"
	"crypto/rand"
	"debug/pe"
	"encoding/binary"
	"errors"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"unicode/utf16"

	"golang.org/x/sys/windows/registry"
)

// TestMain plays a running copy when it is started as one, until its input ends.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == consoleName {
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratchPlaces lie away from the user's own, and are deleted after the test.
func scratchPlaces(t *testing.T) (at places, program string) {
	dir, parent := filepath.Join(t.TempDir(), "Zoë 山田"), `Software\yesman-test-`+rand.Text()
	must(t, os.Mkdir(dir, 0o700))
	at = places{
		folder:         programFolder{path: filepath.Join(dir, "YesMan"), attic: filepath.Join(dir, "Temp")},
		shortcut:       filepath.Join(dir, "YesMan.lnk"),
		environmentKey: parent + `\Environment`, listingKey: parent + `\Listing`, toastKey: parent + `\Toast`,
	}
	t.Cleanup(func() {
		must(t, errors.Join(deleteKey(at.environmentKey), deleteKey(at.listingKey), deleteKey(parent)))
	})
	program, err := os.Executable()
	must(t, err)
	return at, program
}

func openKey(t *testing.T, path string) registry.Key {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.QUERY_VALUE|registry.SET_VALUE)
	must(t, err)
	t.Cleanup(func() { _ = key.Close() })
	return key
}

func expectValue(t *testing.T, key registry.Key, name, want string, wantKind uint32) {
	t.Helper()
	if got, kind, _ := key.GetStringValue(name); got != want || kind != wantKind {
		t.Errorf("%s is %q of type %d, want %q of type %d", name, got, kind, want, wantKind)
	}
}

func expectNames(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, _ := os.ReadDir(dir)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func TestALoneProgramMakesAWholeInstallation(t *testing.T) {
	at, program := scratchPlaces(t)
	must(t, at.add(program, "v1.2.3"))
	expectNames(t, at.folder.path, consoleName, iconName, windowlessName)
	for name, want := range map[string]uint16{consoleName: pe.IMAGE_SUBSYSTEM_WINDOWS_CUI, windowlessName: pe.IMAGE_SUBSYSTEM_WINDOWS_GUI} {
		file, err := pe.Open(at.folder.file(name))
		must(t, err)
		if header, ok := file.OptionalHeader.(*pe.OptionalHeader64); !ok || header.Subsystem != want {
			t.Errorf("%s does not have subsystem %d", name, want)
		}
		must(t, file.Close())
	}
	shortcut, err := os.ReadFile(at.shortcut)
	must(t, err)
	target, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windowlessName)))
	must(t, err)
	if !bytes.Contains(shortcut, target) && !bytes.Contains(shortcut, []byte(windowlessName)) {
		t.Errorf("the shortcut does not name %s", windowlessName)
	}
	listing := openKey(t, at.listingKey)
	expectValue(t, listing, "DisplayVersion", "v1.2.3", registry.SZ)
	expectValue(t, listing, "UninstallString", `"`+at.folder.file(windowlessName)+`" uninstall`, registry.SZ)

	must(t, at.remove())
	expectNames(t, filepath.Dir(at.shortcut))
	if at.isInstalled() {
		t.Error("it is still listed")
	}
	must(t, at.remove())
}

func TestOnlyASiblingOfTheSameBuildIsCopied(t *testing.T) {
	_, self := scratchPlaces(t)
	content, err := os.ReadFile(self)
	must(t, err)
	console, windowless, err := bothSubsystems(content)
	must(t, err)
	signed := append(slices.Clone(windowless), "a signature"...)
	for name, c := range map[string]struct{ sibling, want []byte }{
		"signed":        {signed, signed},
		"another build": {bytes.ReplaceAll(signed, []byte(retiredPrefix), bytes.ToUpper([]byte(retiredPrefix))), windowless},
		"has a console": {console, windowless},
		"no program":    {[]byte("text"), windowless},
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, consoleName), console, 0o700))
		must(t, os.WriteFile(filepath.Join(dir, windowlessName), c.sibling, 0o700))
		made, err := filesFrom(filepath.Join(dir, consoleName))
		must(t, err)
		if !bytes.Equal(made[windowlessName], c.want) || !bytes.Equal(made[consoleName], console) {
			t.Errorf("%s: the wrong programs would be installed", name)
		}
	}
}

func TestARunningCopyIsReplacedAndRemoved(t *testing.T) {
	at, program := scratchPlaces(t)
	run := func() {
		running := exec.Command(at.folder.file(consoleName))
		input, err := running.StdinPipe()
		must(t, errors.Join(err, running.Start()))
		t.Cleanup(func() { must(t, errors.Join(input.Close(), running.Wait())) })
	}
	must(t, at.add(program, "v1"))
	run()
	must(t, at.add(at.folder.file(consoleName), "v2"))
	expectNames(t, at.folder.path, consoleName, iconName, windowlessName)
	run()
	must(t, os.WriteFile(at.folder.file("mine.txt"), nil, 0o600))
	must(t, at.remove())
	expectNames(t, at.folder.path, "mine.txt")
}

func TestPathComesBackAsItWas(t *testing.T) {
	const dir = `C:\Apps\YesMan`
	for _, c := range []struct {
		before, added   string
		kind, addedKind uint32
	}{
		{"", dir, registry.NONE, registry.EXPAND_SZ},
		{`C:\a`, `C:\a;` + dir, registry.SZ, registry.SZ},
		{`%USERPROFILE%\bin;;"C:\b";`, `%USERPROFILE%\bin;;"C:\b";` + dir + ";", registry.EXPAND_SZ, registry.EXPAND_SZ},
		{dir + `2`, dir + `2;` + dir, registry.SZ, registry.SZ},
	} {
		at, _ := scratchPlaces(t)
		key := openKey(t, at.environmentKey)
		switch c.kind {
		case registry.SZ:
			must(t, key.SetStringValue(pathValue, c.before))
		case registry.EXPAND_SZ:
			must(t, key.SetExpandStringValue(pathValue, c.before))
		}
		for range 2 {
			must(t, editPath(at.environmentKey, func(list string) string { return withEntry(list, dir) }))
			expectValue(t, key, pathValue, c.added, c.addedKind)
		}
		must(t, editPath(at.environmentKey, func(list string) string { return withoutEntry(list, dir) }))
		expectValue(t, key, pathValue, c.before, c.kind)
	}
}

func TestAnEntryIsKnownInAnySpelling(t *testing.T) {
	t.Setenv("APPS", `C:\Apps`)
	for _, entry := range []string{`c:\apps\yesman\`, `"C:\Apps\YesMan"`, `%APPS%\YesMan`} {
		if got := withoutEntry(`C:\a;`+entry+`;C:\b`, `C:\Apps\YesMan`); got != `C:\a;C:\b` {
			t.Errorf("without %s the list is %s", entry, got)
		}
	}
}

func TestAPathThatIsNotTextIsLeftAlone(t *testing.T) {
	at, _ := scratchPlaces(t)
	must(t, openKey(t, at.environmentKey).SetStringsValue(pathValue, []string{`C:\a`}))
	if err := editPath(at.environmentKey, func(string) string { return `C:\b` }); !errors.Is(err, registry.ErrUnexpectedType) {
		t.Errorf("got %v, want a refusal of the type", err)
	}
}

func TestNoticesAreTakenOnlyTogether(t *testing.T) {
	dir := t.TempDir()
	for i, want := range []int{0, 2} {
		must(t, os.WriteFile(filepath.Join(dir, noticeNames[i]), nil, 0o600))
		if got := len(noticesIn(dir)); got != want {
			t.Errorf("took %d of %d files, want %d", got, i+1, want)
		}
	}
}

func TestOnlyAProgramGetsSubsystems(t *testing.T) {
	for _, content := range [][]byte{nil, make([]byte, 500), bytes.Repeat([]byte{0xff}, 500)} {
		if _, _, err := bothSubsystems(content); err == nil {
			t.Errorf("took %.4q for a program", content)
		}
	}
}

func TestTheIconPointsAtItsImage(t *testing.T) {
	ico := icon()
	size, offset := binary.LittleEndian.Uint32(ico[14:]), binary.LittleEndian.Uint32(ico[18:])
	image, err := png.Decode(bytes.NewReader(ico[offset : offset+size]))
	must(t, err)
	if width := image.Bounds().Dx(); width != 256 {
		t.Errorf("the image is %d pixels wide, but the header says 256", width)
	}
}
