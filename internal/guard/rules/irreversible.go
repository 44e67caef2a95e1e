package rules

import (
	"path"
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// localTools act only on the workspace, on what can be installed or started again, or on text. Their verbs lose nothing.
const localTools wordlist.List = `git git-lfs git-town gt hg jj ddev lando
	docker podman nerdctl finch docker-compose podman-compose kind k3d kwokctl minikube molecule kitchen tilt skaffold ctlptl pm2 tmux screen
	zellij systemctl launchctl supervisorctl watchman pip pip3 pipx uv poetry pipenv pdm hatch conda mamba micromamba gem bundle composer nuget vcpkg
	conan rustup nvm fnm pyenv rbenv asdf mise sdk sdkmanager avdmanager emulator xcrun adb flutter pod ollama apt apt-get aptitude dpkg dnf yum
	zypper pacman apk brew port snap flatpak winget choco scoop nix nix-env nix-store cmake ninja meson bazel xcodebuild swift gcc g++ cc clang rustc tsc
	esbuild terser pytest jest vitest mocha playwright cypress phpunit rspec coverage tox eslint ruff ag ack sd ast-grep sg bat less vim nvim code
	tldr tar zip 7z sqlite3 duckdb ffmpeg convert magick exiftool jq yq openssl ip route iptables ufw netsh nmcli defaults reg schtasks crontab wmic
	rsync net sc nft klist dasel curl invoke-webrequest wget http https xh ssh wsl claude codex gemini opencode yesman yesmanw`

// runners start a program or a task of the project's own, whose words are taken more strictly.
const runners wordlist.List = `python py node tsx ts-node bun deno ruby php perl java sh bash zsh pwsh powershell go cargo dotnet npm pnpm yarn make just
	gradle gradlew mvn mvnw rails rake artisan manage.py console mix iex elixir`

// passingCmdlets remove what belongs to a session or can be set up again, beside those whose noun is a passing thing.
const passingCmdlets wordlist.List = `*-item* *-ps* *typedata *-net* *-service *preference *mapping *printer* *history *binding *share *apppool *event *transfer`

// Irreversible holds what a program that no other rule knows says that it destroys, and the kinds of loss that no verb reveals.
func Irreversible(c *command) string {
	if deletedByRequest(c) && !isRepositoryRequest(c) && !isIndexRequest(c) {
		return about("asks another host to delete something that no checkpoint can bring back", c)
	}
	if key := deletedCertificate(c); key != "" {
		return "deletes " + key + " from the store of certificates, with its private key"
	}
	if !c.Opaque && !httpClients.Has(c.Name) || c.Rehearses() || c.HasArg("--noop --no-op --simulate --check --preview -dryrun -dry-run") || inOtherTable(c) {
		return ""
	}
	if reason := unspokenLoss(c); reason != "" && !onThisMachine(c) {
		return about(reason, c)
	}
	if !speaksForItself(c) || cloudTools.Has(c.Name) || databaseTools.Has(c.Name) {
		return ""
	}
	return reasonIf(saysItDestroys(c) && !onThisMachine(c) && !namedForTests(c), "says that it destroys something that no checkpoint can bring back", c)
}

// speaksForItself reports whether the words of c say what becomes of something that may be beyond a checkpoint's reach.
func speaksForItself(c *command) bool {
	return !c.Delegates && !localTools.Has(c.Name) && !isMisread(c)
}

// isMisread reports whether c holds PowerShell's semicolons or braces as arguments, as happens when the shell is a guess.
// The words after them are then another program's.
func isMisread(c *command) bool {
	parts := func(w word) bool {
		return w.Text == "{" || c.Syntax == shell.Batch && strings.HasSuffix(w.Text, ";") && !strings.Contains(w.Text, " ")
	}
	return c.Syntax != shell.PowerShell && (parts(c.Program) || slices.ContainsFunc(c.Args, parts))
}

// inOtherTable keeps a command that the person has let through by its own rule from being held by this one.
func inOtherTable(c *command) bool {
	return cloudCmdlet(c) || rebuildsSchema(c) || slices.ContainsFunc([]phrases{databaseResets, cloudDeletes, volumeDeletes, publishes, diskWipes, emptiesTrash},
		func(p phrases) bool { return p.match(c) })
}

// ownProgram reports whether c runs code of the project itself, which is often only being tried out.
func ownProgram(c *command) bool {
	program := c.Path(c.Program.Text)
	module := c.Outer != nil && c.Outer.Name == "python" && strings.Contains(c.Name, ".")
	return runners.Has(c.Name) || module || strings.ContainsAny(c.Program.Text, `/\`) && program.Inside() && !program.Dependency()
}

// phraseOf returns the subcommands of c, after the name of its script or its program if that may hold the verb.
func phraseOf(c *command) [][]string {
	list := subcommands(c.Args)
	if !runners.Has(c.Name) {
		if name := programTerms(c); len(list) == 0 && ownProgram(c) || c.Params != nil || among(name, destroying) {
			return slices.Insert(list, 0, name)
		}
		return list
	}
	if script := shell.Parse(c.Args, "").Operand(0); isFileName(script) && !strings.ContainsAny(script, " \n(") {
		return slices.Insert(list, 0, terms(strings.TrimSuffix(shell.Base(script), path.Ext(script))))
	}
	return list
}

func saysItDestroys(c *command) bool {
	own, live := ownProgram(c), namesProduction(c)
	if c.Params != nil && !own && (passingCmdlets.Matches(c.Name) || strings.HasPrefix(c.Name, "remove-")) {
		name := programTerms(c)
		return !passingCmdlets.Matches(c.Name) && !among(name[max(len(name)-1, 0):], passing)
	}
	s, found := said(phraseOf(c), c.Args, destroying+" "+removing, asking+" "+trying)
	tidies := s.verb == "clean" || s.verb == "prune"
	switch {
	case slices.ContainsFunc(c.Args, acceptsDataLoss):
		return true
	case !found, s.passes("cache"), c.HasArg("--cache --caches --cache-only"), s.passes(passing) && !live:
		return false
	case s.verb == "purge" && (len(c.Args) < 2 || c.HasArg("--url --urls --soft")): // Alone or with an address, it is said of a cache.
		return false
	case own && destroying.Has(s.verb):
		return among(s.subject, lasting) || live
	case own:
		return live && !tidies && among(s.subject, "db database data user table")
	case among(s.subject, lasting):
		return true
	case destroying.Has(s.verb):
		return !namesOwnFile(c)
	case tidies: // Only what makes backups is told how many to keep.
		return slices.ContainsFunc(c.Args, func(w word) bool { return wordlist.List("--keep-*ly* --keep-last* --keep-within*").Matches(w.Text) })
	}
	forced := skipsConfirmation(c) && s.verb != "gc" || among(s.subject, "force") || s.verb == "reset" && c.HasArg("-f")
	return isHosted(c) || forced && !namesOwnFile(c) || slices.ContainsFunc(c.Args, isRemotePath) || (s.verb == "rm" || s.verb == "remove") && namesPathOutside(c)
}

// namesPathOutside reports whether the first path among the operands lies outside, and is no cache.
func namesPathOutside(c *command) bool {
	for flag, value := range values(c) {
		if strings.HasPrefix(value, "/") && !strings.HasPrefix(flag, "--") && !c.Machine.Windows {
			return c.Path(value).Outside() && !c.Path(value).Cache() && !c.Path(value).Device() && !c.Path(value).Dependency()
		}
	}
	return false
}

func acceptsDataLoss(w word) bool {
	return wordlist.List("--accept*data-loss --allow*data-loss *dataloss=false --dangerous-* --*i-really-* --*i-know-*").Matches(strings.ToLower(w.Text))
}

func deletedCertificate(c *command) string {
	if c.Name != "remove-item" || c.Rehearses() {
		return ""
	}
	for _, item := range c.Paths() {
		if strings.HasPrefix(strings.ToLower(item.Text), "cert:") {
			return item.Text
		}
	}
	return ""
}

func isRemotePath(w word) bool { return strings.Index(w.Text, ":/") > 1 }

// fileEndings tell a file from a host's name where the disk cannot.
const fileEndings wordlist.List = "js ts tsx py go c h css html xml plist json toml ini md txt csv ipynb png jpg svg pdf mp3 mp4 zip jar"

// namesOwnFile reports whether an operand is a file in the workspace or a temp folder, which is then what the verb acts on.
func namesOwnFile(c *command) bool {
	return slices.ContainsFunc(shell.Parse(c.Args, "-c -f --config --file --key --env-file --credentials").Operands, func(w word) bool {
		if strings.ContainsAny(w.Text, ":= ") {
			return false
		}
		file := c.Path(w.Text)
		spelt := wordlist.List(". ./* .\\* src/* dist dist/* build build/*").Matches(w.Text) || fileEndings.Has(strings.TrimPrefix(path.Ext(w.Text), "."))
		return file.Scratch() && strings.ContainsAny(w.Text, `/\`) || file.Inside() && (spelt || strings.ContainsAny(w.Text, `./\`) && file.State().Exists())
	})
}
