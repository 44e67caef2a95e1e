package trace

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// elsewhere returns a fresh shell on another machine.
func (s step) elsewhere(other *machine.Machine) *shell.Scope {
	scope := shell.NewScope(s.scope.Reading, other)
	scope.Stdin = s.Stdin
	return scope
}

// runElsewhere starts argv on another machine, which is taken to be Linux.
func (s step) runElsewhere(argv []word, scope *shell.Scope) []word {
	return s.runAs(shell.Posix, argv, scope)
}

func (s step) ssh() []word {
	const valued = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -P -Q -R -S -W -w -pw"
	host := shell.ParseLeading(s.Args, valued)
	remote := shell.ParseLeading(host.After(1), valued).Operands
	s.send(host.Operand(0), slices.Concat(s.Stdin, remote))
	scope := s.elsewhere(machine.Remote())
	if len(remote) == 0 {
		return s.shellOnInput(shell.Posix, scope)
	}
	return s.script(shell.Posix, shell.Join(remote, " "), scope)
}

const dockerValued wordlist.List = `-v --volume -w --workdir -e --env --env-file -u --user -p --publish --name --network --net --mount
	--entrypoint --platform -f --file --project-name --profile -l --label -m --memory --cpus -h --hostname --add-host --gpus
	--restart --context -H --device --cap-add --link --pull`

// maxMounts bounds the work of resolving a path in a container.
const maxMounts = 16

func (s step) docker() []word {
	o := shell.ParseLeading(s.Args, dockerValued)
	if verb := o.Operand(0); verb == "compose" || verb == "container" {
		o = shell.ParseLeading(o.After(1), dockerValued)
	}
	if verb := o.Operand(0); verb != "exec" && verb != "run" {
		return shell.Unknown()
	}
	o = shell.ParseLeading(o.After(1), dockerValued)
	var mounts []machine.Mount
	for _, volume := range o.Values("-v --volume") {
		from, to, ok := strings.Cut(volume.Text, ":/")
		if len(from) == 1 && strings.Contains(to, ":/") { // a drive letter
			var rest string
			rest, to, _ = strings.Cut(to, ":/")
			from += ":/" + rest
		}
		to, mode, _ := strings.Cut(to, ":")
		if ok && mode != "ro" && strings.ContainsAny(from, `/\.`) && len(mounts) < maxMounts && s.scope.Spend(len(from)*len(s.Args)) {
			mounts = append(mounts, machine.Mount{From: s.Path(from), To: "/" + strings.TrimSuffix(to, "/")})
		}
	}
	scope := s.elsewhere(machine.Container(mounts))
	withoutAssignments(slices.DeleteFunc(o.Values("-e --env"), func(w word) bool { return !strings.Contains(w.Text, "=") }), scope)
	for _, dir := range o.Values("-w --workdir") {
		scope.Chdir(dir.Text)
	}
	return s.runElsewhere(slices.Concat(o.Values("--entrypoint"), o.After(1)), scope)
}

func (s step) kubectl() []word {
	at := slices.IndexFunc(s.Args, func(w word) bool { return w.Text == "--" })
	if at < 0 || !s.HasArg("exec run") {
		return shell.Unknown()
	}
	return s.runElsewhere(s.Args[at+1:], s.elsewhere(machine.Container(nil)))
}

func (s step) heroku() []word {
	o := shell.Parse(s.Args, "-a --app -r --remote -c --command")
	if o.Operand(0) != "run" {
		return shell.Unknown()
	}
	return s.script(shell.Posix, shell.Join(o.After(1), " "), s.elsewhere(machine.Container(nil)))
}

// adb runs a command on a phone, where only the person's own folders matter.
func (s step) adb() []word {
	o := shell.ParseLeading(s.Args, "-s -t -H -P")
	line := shell.Join(o.After(1), " ")
	personal := wordlist.List("*/dcim* */pictures* */documents* */download */download/ */whatsapp* */sdcard */sdcard/ */emulated/0 */data/data")
	lower := strings.TrimSuffix(strings.ToLower(line.Text), "*")
	if o.Operand(0) != "shell" || !personal.Matches(lower) || strings.HasPrefix(shell.Join(o.Values("-s"), "").Text, "emulator") || o.Has("-e") {
		return shell.Unknown()
	}
	return s.script(shell.Posix, line, s.elsewhere(machine.Remote()))
}

// wsl runs a Linux command that sees the Windows drives and starts in the same folder.
func (s step) wsl() []word {
	o := shell.ParseLeading(s.Args, "-d --distribution -u --user --cd --unregister --terminate -t")
	scope := s.subshell()
	const home = "/home/wsl"
	scope.Set("HOME", shell.Words(home))
	for _, dir := range o.Values("--cd") {
		scope.Chdir(s.Machine.Resolve(s.Dir, strings.Replace(dir.Text, "~", home, 1), true).Text)
	}
	if len(o.Operands) == 0 {
		return s.shellOnInput(shell.Posix, scope)
	}
	if len(o.Operands) == 1 {
		return s.script(shell.Posix, o.Operands[0], scope)
	}
	argv := shell.Map(o.Operands, func(text string) string {
		if text == "~" || strings.HasPrefix(text, "~/") {
			return home + text[1:]
		}
		return text
	})
	return s.runElsewhere(argv, scope)
}
