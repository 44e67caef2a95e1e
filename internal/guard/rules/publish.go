package rules

var publishes = newPhrases(func() rows {
	return rows{
		"npm pnpm bun": {"publish|unpublish"},
		"yarn":         {"publish", "npm publish", "workspace|workspaces ... publish"},
		"cargo":        {"publish !-n", "yank", "release -x|--execute", "workspaces|ws publish"},
		"gem":          {"push|yank"},
		"rake":         {"release"},
		"twine":        {"upload"},
		"setup.py":     {"... upload"},
		"dotnet":       {"nuget push|delete"},
		"mvn mvnw":     {"... deploy|deploy:*|release:perform"},
		"sbt":          {"... publish|publishsigned"},
		"mix rebar3":   {"hex.publish", "hex publish"},
		"dart flutter": {"pub publish !-n"},
		"pod":          {"trunk|repo push"},
		"swift":        {"package-registry publish"},
		"wasm-pack":    {"publish"},
		"goreleaser":   {"release !--snapshot|--skip*"},

		"gradle gradlew": {"... publish|*:publish|publishplugins|publishto*|publish*repository !-m|*mavenlocal*"},

		"lerna changeset jsr deno vsce ovsx poetry uv hatch flit pdm rye maturin": {"publish"},
		"nuget choco helm": {"push"},
		"conan cabal stack luarocks anaconda snapcraft":    {"upload"},
		"semantic-release release-it np":                   {"!-d|--version|--preview"},
		"publish-module publish-script publish-psresource": {""},
	}
})

// Publish holds the release of a package to a registry, which cannot be taken back.
func Publish(c *command) string {
	return reasonIf(publishes.match(c) && !onThisMachine(c), "publishes to a package registry", c)
}
