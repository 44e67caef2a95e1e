package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/wordlist"
)

const httpClients wordlist.List = "curl invoke-webrequest http https xh"

// deletedByRequest reports whether c asks another host over HTTP to delete something lasting, such as /projects/shop.
func deletedByRequest(c *command) bool {
	if !(httpClients + " gh glab").Has(c.Name) || c.Rehearses() || onThisMachine(c) {
		return false
	}
	deletes, posts := c.HasArg("delete -xdelete --request=delete --method=delete"), c.HasArg("post -xpost -d --data --json")
	return slices.ContainsFunc(c.Args, func(w word) bool {
		address, _, _ := strings.Cut(w.Text, "?")
		names := strings.Split(strings.TrimSuffix(address, "/"), "/")
		last := terms(strings.Join(names[max(len(names)-2, 1):], "/"))
		meant := deletes && among(last, lasting) || posts && machine.IsRemote(address) && among(last, destroying)
		return meant && !strings.Contains(address, " ") && !among(last, disposable+" "+passing)
	})
}

// isIndexRequest reports whether c deletes a whole Elasticsearch index on another host.
func isIndexRequest(c *command) bool {
	return (c.Name == "curl" || c.Name == "invoke-webrequest") && c.HasArg("delete -xdelete") && slices.ContainsFunc(c.Args, func(w word) bool {
		_, index, found := strings.Cut(w.Text, ":9200/")
		return found && !strings.Contains(strings.TrimSuffix(index, "/"), "/") && !machine.IsLocal(w.Text)
	})
}

// isRepositoryRequest reports whether c deletes a repository through GitHub's API.
func isRepositoryRequest(c *command) bool {
	return c.Name == "gh" && c.HasArg("api") && c.HasArg("delete") && slices.ContainsFunc(c.Args, isRepositoryURL)
}

func isRepositoryURL(w word) bool {
	path := strings.Trim(w.Text, "/")
	return strings.HasPrefix(path, "repos/") && strings.Count(path, "/") == 2
}
