package trace

import (
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

func (s step) changeDirectory() []word {
	targets := shell.Parse(s.Args, "").Operands
	if s.Params != nil {
		targets = s.Paths()
	}
	switch {
	case len(targets) == 0 && s.Syntax == shell.Posix:
		targets = s.scope.Get("HOME")
	case len(targets) > 0 && targets[0].Text == "-":
		targets = s.scope.Get("OLDPWD")
	}
	dir := s.Dir
	if len(targets) > 0 && targets[0].Text != "" {
		// Of the folders that a wildcard stands for, the shell is in one.
		target := shell.Narrow(targets[:1])[0]
		s.Status = s.scope.Exists(target, s.Syntax, disk.Folder)
		if s.Status == shell.No && !shell.IsRegistryKey(target.Text) {
			return nil
		}
		dir = s.Path(target.Text).Text
		if s.Vague(target) {
			dir = s.Path(machine.Some).Text
		}
	}
	if strings.HasPrefix(s.Name, "push") {
		s.scope.PushDir()
	}
	s.scope.Chdir(dir)
	return nil
}

// changeDrive goes to the folder that was last used on a drive, or else to its root.
func (s step) changeDrive() []word {
	for _, dir := range []string{s.Dir, s.scope.Get("OLDPWD")[0].Text, s.Machine.Cwd, s.Name + `\`} {
		if strings.HasPrefix(strings.ToLower(dir), s.Name) {
			s.scope.Chdir(s.Path(dir).Text)
			break
		}
	}
	return nil
}
