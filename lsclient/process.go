package lsclient

import (
	"slices"
	"strconv"
	"strings"

	"yesman/internal/platform/lazy"
	"yesman/internal/platform/paths"
)

const (
	serverNamePrefix = "language_server"
	productPrefix    = "antigravity"
	tokenFlag        = "csrf_token"
	// TokenVariable names the environment variable from which a server may take its token.
	TokenVariable = "ANTIGRAVITY_SERVER_CSRF_TOKEN"
)

// Process is a running language server of Antigravity's.
type Process struct {
	PID         int32
	Product     string // such as "antigravity-ide" or "antigravity 2.35.2"
	TokenSource string // where the token was found; "" if nowhere

	token       string
	workspaceID string // set on an IDE's server that serves one window
	dataFolder  string // its name, under ~/.gemini
	isAgy       bool
	// inTerminal is set on an agy that is no editor's. It may be doing anything, so its silence is no trouble.
	inTerminal bool
	addedDir   string // the first folder of an agy --hub
	// otherPorts speak another protocol, and are spared the probe.
	otherPorts [2]uint16
}

// String keeps the token out of anything that prints a Process.
func (p Process) String() string {
	return p.Product + " (process " + strconv.Itoa(int(p.PID)) + ")"
}

// Launch is how a process was started. The functions are called only when the
// arguments do not settle the matter.
type Launch struct {
	Name       string // of the program
	Args       []string
	Executable func() string
	Getenv     func(name string) string
}

// Identify says whether a language server is Antigravity's. Windsurf's has the
// same name and service.
func Identify(pid int32, launch Launch) (Process, bool) {
	flag := func(name string) string { return flagValue(launch.Args, name) }
	isAgy := isAgyName(launch.Name)
	products := slices.DeleteFunc([]string{flag("app_data_dir"), flag("override_ide_name")},
		func(name string) bool { return name == "" })
	if isAgy {
		products = []string{productPrefix + " agy"}
	} else if len(products) == 0 {
		products = parentFolders(launch.Executable())
	}
	named := slices.IndexFunc(products, func(name string) bool {
		return strings.HasPrefix(strings.ToLower(name), productPrefix)
	})
	if named < 0 {
		return Process{}, false
	}
	process := Process{
		PID:         pid,
		Product:     strings.TrimSpace(products[named] + " " + flag("override_ide_version")),
		workspaceID: flag("workspace_id"),
		dataFolder:  flag("app_data_dir"),
		isAgy:       isAgy,
		inTerminal:  isAgy && !slices.ContainsFunc(launch.Args, hubFlag().MatchString),
		addedDir:    flag("add-dir"),
		otherPorts:  [2]uint16{portNumber(flag("lsp_port")), portNumber(flag("extension_server_port"))},
	}
	if token := flag(tokenFlag); token != "" {
		process.token = token
		process.TokenSource = "the --" + tokenFlag + " flag"
	} else if token := launch.Getenv(TokenVariable); token != "" {
		process.token = token
		process.TokenSource = "the " + TokenVariable + " variable"
	}
	// A terminal's agy that was given no token has made up its own, and cannot be reached.
	return process, process.token != "" || !process.inTerminal
}

var hubFlag = lazy.Regexp(`^--?hub(=true)?$`)

func isAgyName(name string) bool {
	return strings.EqualFold(name, "agy") || strings.EqualFold(name, "agy.exe")
}

func flagValue(args []string, name string) string {
	for i, arg := range args {
		key, value, joined := strings.Cut(arg, "=")
		switch {
		case key != "--"+name && key != "-"+name:
		case joined:
			return value
		case i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"):
			return args[i+1]
		}
	}
	return ""
}

func parentFolders(executable string) []string {
	parts := strings.Split(strings.ReplaceAll(executable, `\`, "/"), "/")
	return parts[:len(parts)-1]
}

func portNumber(text string) uint16 {
	port, _ := strconv.ParseUint(text, 10, 16)
	return uint16(port)
}

// appName leaves out the third-party tools that also start with "antigravity".
// On macOS only the helper processes carry the product's name.
var appName = lazy.Regexp(`(?i)^antigravity([ -]ide)?( helper.*|\.exe)?$`)

var punctuation = lazy.Regexp(`[^A-Za-z0-9]+`)

// ServesOneWindow reports whether the server belongs to one editor window
// rather than to many projects.
func (p Process) ServesOneWindow() bool { return p.workspaceID != "" || p.isAgy }

// InTerminal reports whether the server is an agy that runs in a terminal.
func (p Process) InTerminal() bool { return p.inTerminal }

// ScratchFolder returns the temp folder that the server gives a conversation, or "" if that is not known.
func (p Process) ScratchFolder(home, conversation string) string {
	folder := p.dataFolder
	switch {
	case folder != "":
	case p.isAgy:
		folder = productPrefix + "-cli"
	default:
		folder = productPrefix
	}
	// The guard lets a temp folder be emptied, so no odd name may lead elsewhere.
	if home == "" || !plainName().MatchString(folder) || !plainName().MatchString(conversation) {
		return ""
	}
	return paths.Clean(strings.Join([]string{home, ".gemini", folder, "brain", conversation, "scratch"}, "/"))
}

var plainName = lazy.Regexp(`^[\w-]+$`)

// ServesFolder reports whether the server's workspace id is that of the folder.
// An id cannot be decoded, so the folder is encoded instead.
func (p Process) ServesFolder(path string) bool {
	if p.workspaceID == "" {
		return p.addedDir != "" && paths.Key(p.addedDir) == paths.Key(path)
	}
	var uri strings.Builder
	for _, b := range []byte(strings.ReplaceAll(path, `\`, "/")) {
		if b < 0x80 && (!punctuation().Match([]byte{b}) || strings.IndexByte("/-._~", b) >= 0) {
			uri.WriteByte(b)
		} else {
			uri.WriteString("%" + strconv.FormatUint(uint64(b), 16))
		}
	}
	// Older builds leave the drive's colon as it is.
	spellings := []string{uri.String(), strings.Replace(uri.String(), "%3a", ":", 1)}
	return slices.ContainsFunc(spellings, func(spelling string) bool {
		return strings.EqualFold(punctuation().ReplaceAllString("file:///"+spelling, "_"), p.workspaceID)
	})
}
