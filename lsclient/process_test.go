package lsclient

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
)

func TestIdentify(t *testing.T) {
	const elsewhere = "/opt/Windsurf/bin/language_server"
	for name, c := range map[string]struct {
		args, executable, environment string
		token                         string // "-" if it is not Antigravity's
	}{
		"window":              {"--extension_server_csrf_token X --csrf_token T --app_data_dir antigravity-ide", elsewhere, "E", "T"},
		"equals and one dash": {"-csrf_token=T=U --override_ide_name=antigravity", elsewhere, "", "T=U"},
		"environment":         {"--extension_server_csrf_token X --app_data_dir antigravity", elsewhere, "E", "E"},
		"no token":            {"--csrf_token --app_data_dir antigravity", elsewhere, "", ""},
		"by its folder":       {"--csrf_token T", `C:\Programs\Antigravity IDE\bin\language_server.exe`, "", "T"},
		"Windsurf":            {"--csrf_token T --workspace_id file_home_antigravity", elsewhere, "", "-"},
		"flag beats folder":   {"--csrf_token T --app_data_dir windsurf", "/home/antigravity/language_server", "", "-"},
		"only a file's name":  {"--csrf_token T", "/opt/antigravity_language_server", "", "-"},
	} {
		readEnvironment := false
		process, ok := Identify(1, Launch{
			Args:       strings.Fields(c.args),
			Executable: func() string { return c.executable },
			Getenv: func(string) string {
				readEnvironment = true
				return c.environment
			},
		})
		if ok != (c.token != "-") || ok && process.token != c.token {
			t.Errorf("%s: identified %v with token %q, want %q", name, ok, process.token, c.token)
		}
		if needed := ok && c.token == c.environment; readEnvironment != needed {
			t.Errorf("%s: the environment was read: %v", name, readEnvironment)
		}
	}
}

func TestAnAgyIsAServerIfItIsAHubOrHasAToken(t *testing.T) {
	for _, c := range []struct{ name, args, environment, want string }{
		{"agy", "--hub --hub-port=35833 --csrf_token=T --add-dir=/home/dev/shop", "", "true T true false"},
		{"AGY.EXE", "--hub", "", "true  false false"},
		{"agy", "--mode auto", "E", "true E false true"},
		{"agy", "-p --hub-port", "", "false  false true"},
	} {
		process, ok := Identify(1, Launch{Name: c.name, Args: strings.Fields(c.args), Getenv: func(string) string { return c.environment }})
		if got := fmt.Sprint(ok, " "+process.token+" ", process.ServesFolder("/home/dev/shop"), process.InTerminal()); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.name, c.args, got, c.want)
		}
	}
}

func TestAProcessPrintsWithoutItsToken(t *testing.T) {
	process := Process{Product: "antigravity", token: "secret"}
	if printed := fmt.Sprintf("%v %+v %s", process, &process, &Server{Process: process}); strings.Contains(printed, "secret") {
		t.Error(printed)
	}
}

func TestServesFolder(t *testing.T) {
	for _, c := range [][2]string{
		{"/home/dev/shop-api", "file_home_dev_shop_api"},
		{`D:\side_project\Foo`, "file_d_3A_side_project_Foo"},
		{`D:\side_project\Foo`, "file_d_side_project_Foo"},
		{"/Users/dev/my project v2", "file_Users_dev_my_20project_20v2"},
		{"/Users/dev/テスト", "file_Users_dev_E3_83_86_E3_82_B9_E3_83_88"},
	} {
		if process := (Process{workspaceID: c[1]}); !process.ServesFolder(c[0]) || process.ServesFolder(c[0]+"2") {
			t.Errorf("%s is not the id of %s alone", c[1], c[0])
		}
	}
}

func TestAppName(t *testing.T) {
	for name, want := range map[string]bool{
		"Antigravity.exe": true, "Antigravity IDE.exe": true, "antigravity-ide": true, "Antigravity Helper (GPU)": true,
		"antigravity-tools": false, "Antigravity Manager.exe": false,
	} {
		if appName().MatchString(name) != want {
			t.Errorf("%q is Antigravity: %v", name, !want)
		}
	}
}

func TestParseProcargs(t *testing.T) {
	launch := parseProcargs([]byte("\x03\x00\x00\x00/Applications/A.app/server\x00\x00\x00server\x00--flag\x00A=argument\x00A=variable\x00\x00"))
	if got := fmt.Sprintf("%s %s %s", launch.Executable(), launch.Args, launch.Getenv("A")); got != "/Applications/A.app/server [server --flag A=argument] variable" {
		t.Errorf("got %s", got)
	}
	for _, cut := range []string{"", "\x01", "\xff\xff\xff\xffpath"} {
		if launch := parseProcargs([]byte(cut)); launch.Getenv("A") != "" {
			t.Errorf("%q has a variable", cut)
		}
	}
}

func TestOnlyLoopbackIsDialled(t *testing.T) {
	for host, want := range map[string]string{
		"127.0.0.1": "127.0.0.1", "::1": "::1", "0.0.0.0": "127.0.0.1", "*": "127.0.0.1", "::ffff:127.0.0.2": "127.0.0.2", "192.0.2.1": "", "": "",
	} {
		if got, ok := loopbackFor(host); ok != (want != "") || ok && got != netip.MustParseAddr(want) {
			t.Errorf("loopbackFor(%q) = %v, %v", host, got, ok)
		}
	}
}
