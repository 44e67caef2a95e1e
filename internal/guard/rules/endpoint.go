package rules

import (
	"iter"
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/wordlist"
)

const (
	localClusters wordlist.List = "kind-* k3d-* minikube docker-desktop rancher-desktop orbstack colima localstack"
	hostFlags     wordlist.List = "-*endpoint* -*host -*server* -*url -*uri -*addr* -*broker* -*nodes --ssh -h"
	// hostedServices are the terms by which the name of a variable says that its address is not on this machine.
	hostedServices wordlist.List = "remote hosted cloud staging supabase neon rds atlas heroku"
)

// endpointSettings are the variables that point a program at an endpoint.
var endpointSettings = []struct{ program, variable string }{
	{"aws", "AWS_ENDPOINT_URL"}, {"firebase", "FIRESTORE_EMULATOR_HOST"}, {"vault", "VAULT_ADDR"}, {"consul", "CONSUL_HTTP_ADDR"}, {"nomad", "NOMAD_ADDR"},
}

// values yields each argument with the option whose value it may be, in lower case.
func values(c *command) iter.Seq2[string, string] {
	return func(yield func(flag, value string) bool) {
		before := ""
		for _, w := range c.Args {
			flag, value, attached := strings.Cut(w.Text, "=")
			switch {
			case attached && strings.HasPrefix(flag, "-"):
			case attached && hostFlags.Matches("-"+flag):
				flag = "-" + flag
			default:
				flag, value = before, w.Text
			}
			if !yield(strings.ToLower(flag), value) {
				return
			}
			before = w.Text
		}
	}
}

// onThisMachine reports whether c is pointed at an emulator or another endpoint on this machine.
func onThisMachine(c *command) bool {
	if wordlist.List("awslocal tflocal cdklocal samlocal pulumilocal").Has(c.Name) || c.HasArg("--local --emulator usedevelopmentstorage=true") {
		return true
	}
	for _, each := range endpointSettings {
		if each.program == c.Name && machine.IsLocal(c.Settings[each.variable]) {
			return true
		}
	}
	for flag, value := range values(c) {
		if httpClients.Has(c.Name) && strings.HasPrefix(value, ":") { // HTTPie lets the host be left out.
			value = "localhost" + value
		}
		isEndpoint := (hostFlags + " -*registry -*source -*repository -s -u").Matches(flag) ||
			!cloudTools.Has(c.Name) && wordlist.List("http://* https://* localhost:* 127.0.0.1:*").Matches(value)
		if isEndpoint && machine.IsLocal(value) || wordlist.List("--context --kube-context --profile").Has(flag) && localClusters.Matches(value) {
			return true
		}
	}
	return false
}

// isHosted reports whether c names production, or a server on another machine.
func isHosted(c *command) bool {
	if namesProduction(c) || c.HasArg("--remote --linked") {
		return true
	}
	for outer := c.Outer; outer != nil; outer = outer.Outer {
		if outer.Name == "ssh" || cloudTools.Has(outer.Name) {
			return true
		}
	}
	for flag, value := range values(c) {
		if (hostFlags.Matches(flag) || strings.Contains(value, "://")) && machine.IsRemote(value) {
			return true
		}
	}
	return slices.ContainsFunc(variableName().FindAllString(c.Source, -1), func(name string) bool { return among(terms(name), hostedServices) })
}
