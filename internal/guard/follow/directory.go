package follow

import (
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
)

func (s step) changeDirectory() []word {
	targets := simple.Parse(s.Args, "").Operands
	if s.Params != nil {
		targets = s.Paths()
	}
	switch {
	case len(targets) == 0 && s.Syntax == simple.Posix:
		targets = s.scope.Get("HOME")
	case len(targets) > 0 && targets[0].Text == "-":
		targets = s.scope.Get("OLDPWD")
	}
	dir := s.Dir
	if len(targets) > 0 && targets[0].Text != "" {
		// Of the folders that a wildcard stands for, the shell is in one.
		target := simple.Narrow(targets[:1])[0]
		s.Status = s.scope.Exists(target, s.Syntax, disk.Folder)
		if s.Status == simple.No && !simple.IsRegistryKey(target.Text) {
			return nil
		}
		dir = s.Path(target.Text).Text
		if s.Vague(target) {
			dir = s.Path(site.Some).Text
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
	for _, dir := range []string{s.Dir, s.scope.Get("OLDPWD")[0].Text, s.Site.Cwd, s.Name + `\`} {
		if strings.HasPrefix(strings.ToLower(dir), s.Name) {
			s.scope.Chdir(s.Path(dir).Text)
			break
		}
	}
	return nil
}
