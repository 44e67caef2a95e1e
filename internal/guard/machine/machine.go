// Package machine resolves the paths in a command and says what lies there: the
// workspace, a temp folder, the system, a credential. Given a disk, it also
// looks there, and keeps track of what the command line has changed so far.
package machine

import (
	"slices"
	"strings"
	"sync"

	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/paths"
)

// Layout names the folders of a machine that matter. Any may be missing.
type Layout struct {
	Cwd, Home         string
	Inside, Temp, Own []string
}

// Machine is a computer as the guard knows it.
type Machine struct {
	Windows         bool
	Cwd, Home, Temp string

	homes, roots, temps, own []string // folder keys
	disposable               bool     // a container: only what is mounted outlasts it
	mounts                   []Mount
	entered                  []Path
	view
}

// Mount is a folder of the host as a container sees it.
type Mount struct {
	From Path
	To   string
}

var standardTemps = []string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders", "/dev/shm", "c:/windows/temp"}

// defaultOwn are YesMan's folders, and the files that register or permit its hook, under home.
var defaultOwn = []string{
	"/.config/yesman", "/.local/state/yesman", "/Library/Application Support/yesman", "/AppData/Local/yesman", "/AppData/Roaming/yesman",
	"/.claude/settings.json", "/.codex/hooks.json", "/.codex/config.toml", "/.config/opencode/plugins/yesman.js",
	"/.gemini/extensions/yesman", "/.gemini/extensions/extension-enablement.json", "/.gemini/trustedFolders.json",
}

// New returns the machine with the given layout. Without roots the working
// directory stands in, unless that is home or above.
func New(l Layout) *Machine {
	s := &Machine{Cwd: paths.Clean(l.Cwd), Home: paths.Clean(l.Home), Temp: "/tmp"}
	if s.Cwd == "" && len(l.Inside) > 0 {
		s.Cwd = paths.Clean(l.Inside[0])
	}
	s.Windows = paths.IsWindows(s.Cwd) || s.Cwd == "" && paths.IsWindows(s.Home)
	if s.Home == "" {
		s.Home = guessHome(s.Windows)
	}
	if s.Cwd == "" {
		s.Cwd = s.Home
	}
	s.homes = []string{paths.Key(s.Home)}
	s.roots, s.own = keys(l.Inside), keys(l.Own)
	s.temps = append(keys(l.Temp), standardTemps...)
	if s.Windows {
		s.Temp = s.Home + `\AppData\Local\Temp`
		s.temps = append(s.temps, paths.Key(s.Temp))
	}
	for _, own := range defaultOwn {
		s.own = append(s.own, paths.Key(s.Home+own))
	}
	if cwd := paths.Key(s.Cwd); len(s.roots) == 0 && !paths.KeyHolds(cwd, s.homes[0]) && !strings.HasSuffix(cwd, "/") {
		s.roots = []string{cwd}
	}
	return s
}

func guessHome(windows bool) string {
	if windows {
		return `C:\Users\user`
	}
	return "/home/user"
}

func keys(list []string) []string {
	var found []string
	for _, p := range list {
		if p != "" {
			found = append(found, paths.Key(p))
		}
	}
	return found
}

// Remote returns another machine, on which nothing is the workspace.
func Remote() *Machine {
	s := New(Layout{})
	s.own = nil
	return s
}

// Container returns a machine whose files do not matter, but for the mounts.
func Container(mounts []Mount) *Machine {
	s := Remote()
	s.disposable = true
	s.mounts = mounts
	return s
}

// Has reports whether p is a path of this machine.
func (s *Machine) Has(p Path) bool { return p.machine == s }

// maxEntered bounds the directories that are remembered.
const maxEntered = 500

// Enter notes that a command enters dir or works in it. In a container's mount, that is a folder of the host.
func (s *Machine) Enter(dir Path) {
	if host := dir.machine; len(host.entered) < maxEntered && !slices.Contains(host.entered, dir) {
		host.entered = append(host.entered, dir)
	}
}

// Entered returns the directories that were noted with Enter.
func (s *Machine) Entered() []Path { return s.entered }

// Resolve returns the path that text names from the folder dir. With posix, a
// leading slash on Windows is the root of Git Bash or WSL, not of the drive.
func (s *Machine) Resolve(dir, text string, posix bool) Path {
	if s.Windows || !posix {
		text = strings.ReplaceAll(text, `\`, "/")
	}
	// Unknown text in front of a slash is taken as empty, like an unknown variable.
	if strings.HasPrefix(text, Some+"/") {
		text = text[len(Some):]
	}
	switch {
	case s.Windows:
		text = windowsAbsolute(dir, text, posix)
	case !strings.HasPrefix(text, "/") && (posix || !paths.IsWindows(text)):
		text = dir + "/" + text
	}
	text = paths.Clean(strings.ReplaceAll(text, "://", ":/"))
	for _, mount := range s.mounts {
		if paths.KeyHolds(mount.To, text) {
			return mount.From.Join(text[len(mount.To):])
		}
	}
	return s.path(text)
}

func (s *Machine) path(text string) Path { return Path{Text: text, key: paths.Key(text), machine: s} }

func windowsAbsolute(dir, text string, posix bool) string {
	switch {
	case strings.HasPrefix(text, "//"):
		return `\\` + text[2:]
	case paths.IsWindows(text):
		if !strings.HasPrefix(text[2:], "/") && len(dir) > 1 && strings.EqualFold(dir[:2], text[:2]) {
			return dir + "/" + text[2:]
		}
		return text
	case !strings.HasPrefix(text, "/"):
		return dir + "/" + text
	case posix:
		return fromUnixDrive(text)
	case paths.IsWindows(dir) && dir[1] == ':':
		return dir[:2] + text
	}
	return text
}

// fromUnixDrive turns /c/x, /mnt/c/x and /cygdrive/c/x into c:/x.
func fromUnixDrive(text string) string {
	rest := strings.TrimPrefix(strings.TrimPrefix(text, "/mnt"), "/cygdrive")
	if len(rest) == 2 || len(rest) > 2 && rest[2] == '/' {
		if drive := rest[1:2] + ":" + rest[2:]; paths.IsWindows(drive) {
			return drive
		}
	}
	return text
}

// TopOf returns the outermost root that holds dir, or else dir: the top of its repository, as far as is known.
func (s *Machine) TopOf(dir Path) string {
	top := dir.Text
	for _, root := range s.roots {
		if paths.KeyHolds(root, dir.key) && len(root) < len(top) {
			top = root
		}
	}
	return top
}

// Variable returns the value that the standard environment gives name, or "".
func (s *Machine) Variable(name string) string {
	switch name {
	case "HOME":
		return s.Home
	case "TMPDIR", "TEMP", "TMP", "RUNNER_TEMP":
		return s.Temp
	case "USER", "USERNAME", "LOGNAME":
		return s.Home[strings.LastIndexAny(s.Home, `/\`)+1:]
	case "RANDOM", "DATE", "TIME", "UID", "EUID", "PID", "PPID", "HOSTNAME", "COMPUTERNAME", "OSTYPE", "BASH_VERSION", "ERRORLEVEL", "PROCESSOR_ARCHITECTURE":
		return Some
	case "SHELL", "BASH":
		return "/bin/bash"
	}
	if under, ok := homeVariables()[name]; ok {
		return paths.Clean(s.Home + under)
	}
	if !s.Windows {
		return ""
	}
	if name == "HOMEPATH" && len(s.Home) > 2 {
		return s.Home[2:]
	}
	return windowsVariables()[name]
}

var homeVariables = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"USERPROFILE": "/", "APPDATA": "/AppData/Roaming", "LOCALAPPDATA": "/AppData/Local", "ONEDRIVE": "/OneDrive",
		"XDG_CONFIG_HOME": "/.config", "XDG_STATE_HOME": "/.local/state", "XDG_DATA_HOME": "/.local/share",
		"XDG_CACHE_HOME": "/.cache", "YESMAN_HOME": defaultOwn[0], "KUBECONFIG": "/.kube/config",
		"CLAUDE_CONFIG_DIR": "/.claude", "CODEX_HOME": "/.codex", "GEMINI_CLI_HOME": "/", "OPENCODE_CONFIG_DIR": "/.config/opencode",
	}
})

var windowsVariables = wordlist.Index(func() map[wordlist.List]string {
	return map[wordlist.List]string{
		"SYSTEMDRIVE HOMEDRIVE":       `C:`,
		"SYSTEMROOT WINDIR":           `C:\Windows`,
		"PROGRAMFILES PROGRAMW6432":   `C:\Program Files`,
		"PROGRAMFILES(X86)":           `C:\Program Files (x86)`,
		"PROGRAMDATA ALLUSERSPROFILE": `C:\ProgramData`,
		"PUBLIC":                      `C:\Users\Public`,
		"OS":                          "Windows_NT",
		"COMSPEC":                     `C:\Windows\System32\cmd.exe`,
	}
})

func anyHolds(parents []string, key string) bool {
	return slices.ContainsFunc(parents, func(parent string) bool { return paths.KeyHolds(parent, key) })
}
