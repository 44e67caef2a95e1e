package effect

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// scaffold follows a project generator that is told to write over what is there.
func (c changes) scaffold() {
	generates := strings.HasPrefix(c.Name, "create-") || wordlist.List("degit tiged giget cookiecutter copier").Has(c.Name) ||
		wordlist.List("npm pnpm yarn bun").Has(c.Name) && c.HasArg("create init") && len(shell.Parse(c.Args, "").Operands) > 1 ||
		wordlist.List("rails ng dotnet flutter nuxi nuxt vue sv laravel hugo jekyll expo").Has(c.Name) && c.HasArg("new create init")
	if !generates || !c.HasArg("--overwrite --overwrite=true --overwrite=remove --force -f --overwrite-if-exists") {
		return
	}
	o := shell.Parse(slices.DeleteFunc(slices.Clone(c.Args), func(w word) bool { return w.Text == "--" }), "-t --template -o --output --output-dir --directory -n --name")
	target := word{Text: "."}
	if named := o.Values("-o --output --output-dir --directory"); named != nil {
		target = named[0]
	} else if skipped := leadingOperands(c.Name); len(o.Operands) > skipped {
		target = o.Last()[0]
	}
	c.add(shell.Discards, target)
	if c.Real(target.Text).Outside() {
		c.add(shell.Mirrors, target)
	}
}

// leadingOperands is how many of a generator's operands come before the folder.
func leadingOperands(program string) int {
	switch {
	case strings.HasPrefix(program, "create-"):
		return 0
	case wordlist.List("npm pnpm yarn bun dotnet hugo").Has(program):
		return 2
	}
	return 1
}
