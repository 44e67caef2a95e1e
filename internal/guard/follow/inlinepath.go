package follow

import (
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
	"yesman/internal/guard/words"
)

// paths evaluates the expression that list starts with as a path, or a list of them.
func (p program) paths(list []token) []string {
	if !p.scope.Spend(8 * len(list)) {
		return nil
	}
	list = upTo(list, ",")
	if len(list) > 2 && list[1].is("=") { // a named argument
		list = list[2:]
	}
	if len(list) > 0 && list[0].is("[") {
		var all []string
		for rest := upTo(list[1:], ""); len(rest) > 0 && p.scope.Spend(len(rest)); rest = rest[min(len(upTo(rest, ","))+1, len(rest)):] {
			all = append(all, p.paths(rest)...)
		}
		return all
	}
	paths, glue := []string{""}, ""
	for i, t := range list {
		if t.is("+") {
			glue = ""
		} else if parts := p.pathPart(t, list[max(i-2, 0):i], paths[0] == ""); parts != nil {
			paths, glue = p.extend(paths, glue, parts), "/"
		}
	}
	for i, path := range paths {
		if strings.HasPrefix(path, "~") && mentions(list, "expanduser expand_path") {
			paths[i] = p.Site.Home + path[1:]
		}
	}
	return paths
}

func (p program) extend(paths []string, glue string, parts []string) []string {
	var longer []string
	for _, path := range paths {
		for _, part := range parts {
			if !p.scope.Spend(len(path) + len(part)) {
				return []string{""}
			}
			longer = append(longer, path+glue+part)
		}
	}
	return longer
}

// pathHelpers are the names in a path expression that add nothing to the path.
const pathHelpers words.List = `os sys path Path pathlib join resolve abspath realpath expanduser expand_path expandvars str require
	process environ getenv get env ENV tempfile File Dir Deno r`

// pathPart returns the texts that one token may add to a path.
func (p program) pathPart(t token, before []token, first bool) []string {
	part := site.Some
	switch {
	case t.kind == symbol, mentions(before, "require argv"), t.is(pathHelpers):
		return nil
	case mentions(before, "environ getenv get env ENV"):
		part = simple.Join(p.scope.Get(t.text), " ").Text
	case t.kind == literal:
		part = t.text
	case len(p.variables[t.text]) > 0:
		return p.variables[t.text]
	case t.is("home homedir"):
		part = p.Site.Home
	case t.is("getcwd cwd pwd __dirname"):
		part = p.scope.Dir
	case t.is("gettempdir tmpdir"):
		part = p.Site.Temp
	case t.is("mkdtemp"):
		part = p.Site.Temp + "/" + site.Some
	case t.is("parent"):
		part = ".."
	case first:
		part = simple.Somewhere
	}
	return []string{part}
}
