//go:build linux

package agents

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	cacheVariable   = "YESMAN_TEST_AGENTS"
	programVariable = "YESMAN_TEST_PROGRAM"
	// sealVariable is set inside a seal.
	sealVariable = "YESMAN_TEST_SEAL"

	// The paths inside a seal. The program's has a space, as it often does on a person's computer.
	home    = "/home/dev"
	project = home + "/shop"
	program = "/opt/Yes Man/yesman"
	// agentLinks has the agent's program, and node for those that need it.
	agentLinks = "/opt/bin"
)

// withEachAgent plays a test with each agent, each in a seal of its own.
func withEachAgent(t *testing.T, play func(*world)) {
	withAgents(t, []client{claude(), codex(), gemini(), opencode()}, play)
}

func withAgents(t *testing.T, clients []client, play func(*world)) {
	isSealed := os.Getenv(sealVariable) != ""
	if !isSealed {
		if os.Getenv(cacheVariable) == "" {
			t.Skip("it needs the real agents: run 'make test-agents'")
		}
		t.Parallel()
	}
	for _, c := range clients {
		t.Run(string(c.name), func(t *testing.T) {
			if isSealed {
				checkSeal(t)
				play(newWorld(t, c))
				return
			}
			t.Parallel()
			runSealed(t, c)
		})
	}
}

// runSealed starts the test's own program again, inside a seal, for this test alone.
func runSealed(t *testing.T, c client) {
	cache, err := filepath.Abs(os.Getenv(cacheVariable))
	must(t, err)
	version, err := c.install(cache)
	must(t, err)
	self, err := os.Executable()
	must(t, err)
	agentProgram := realProgram(t, filepath.Join(cache, "bin", string(c.name)))
	packages, _, _ := strings.Cut(agentProgram, "/node_modules/")
	node := realProgram(t, "node")
	nodeLibraries := filepath.Join(node, "../../lib")

	args := slices.Concat(
		[]string{"--unshare-all", "--die-with-parent", "--new-session", "--uid", "1000", "--gid", "1000"},
		systemMounts(t),
		[]string{"--ro-bind", node, node, "--ro-bind-try", nodeLibraries, nodeLibraries, "--symlink", node, agentLinks + "/node"},
		[]string{"--ro-bind", packages, packages, "--symlink", agentProgram, agentLinks + "/" + string(c.name)},
		[]string{"--ro-bind", realProgram(t, os.Getenv(programVariable)), program, "--ro-bind", self, "/opt/test"},
	)
	t.Log(c.name.Title(), version)
	output, err := runInNewHome(t, args)
	// An agent's screen can drop a key. So a wait that ran out gets a second try, and a wrong result never does.
	if err != nil && bytes.Contains(output, []byte(waitedInVain)) {
		t.Log("trying once more")
		output, err = runInNewHome(t, args)
	}
	if err != nil || !bytes.Contains(output, []byte("--- PASS: "+t.Name())) {
		t.Fatal("it did not pass in its seal:", err)
	}
}

func runInNewHome(t *testing.T, sealArgs []string) ([]byte, error) {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	sealed := exec.CommandContext(t.Context(), "bwrap", slices.Concat(sealArgs, []string{
		"--bind", t.TempDir(), home, "--chdir", home, "/opt/test", "-test.v", "-test.timeout=9m", "-test.run=" + pattern,
	})...)
	sealed.Env = []string{
		sealVariable + "=1", "HOME=" + home, "USER=dev", "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm-256color",
		"PATH=" + agentLinks + ":/usr/bin:/bin",
	}
	output, err := sealed.CombinedOutput()
	t.Logf("\n%s", output)
	return output, err
}

// systemMounts lets in the system's programs, and nothing in which an agent or YesMan keeps settings.
func systemMounts(t *testing.T) []string {
	args := []string{"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"}
	for _, path := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/terminfo"} {
		args = append(args, "--ro-bind-try", path, path)
	}
	made := t.TempDir()
	for name, content := range map[string]string{
		"passwd": "dev:x:1000:1000::" + home + ":/bin/bash\n", "group": "dev:x:1000:\n", "hosts": "127.0.0.1 localhost\n",
	} {
		must(t, os.WriteFile(filepath.Join(made, name), []byte(content), 0o644))
		args = append(args, "--ro-bind", filepath.Join(made, name), "/etc/"+name)
	}
	return args
}

func realProgram(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	must(t, err)
	path, err = filepath.Abs(path)
	must(t, err)
	path, err = filepath.EvalSymlinks(path)
	must(t, err)
	return path
}

// checkSeal keeps an agent from ever starting with a way out, or in a home that is somebody's.
func checkSeal(t *testing.T) {
	interfaces, err := net.Interfaces()
	must(t, err)
	for _, found := range interfaces {
		if found.Flags&net.FlagUp != 0 && found.Flags&net.FlagLoopback == 0 {
			t.Fatal("the seal has the network interface", found.Name)
		}
	}
	files, err := os.ReadDir(home)
	must(t, err)
	if len(files) > 0 || os.Getenv("HOME") != home {
		t.Fatal("the seal's home is not a new one")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
