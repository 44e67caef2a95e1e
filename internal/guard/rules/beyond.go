package rules

import (
	"slices"

	"yesman/internal/guard/shell"
)

// effects are what programs do beyond the files of the workspace.
var effects = []struct {
	phrase   string
	commands phrases
}{
	{"pushes to a remote", newPhrases(func() rows {
		return rows{"git docker podman": {"push !-n"}}
	})},
	{"changes something on a code host", newPhrases(func() rows {
		return rows{
			"gh glab": {"pr|mr|issue|release|repo|gist|secret create|merge|close|edit|comment|delete|upload|set"},
		}
	})},
	{"changes cloud or cluster resources", newPhrases(func() rows {
		return rows{
			"terraform tofu terragrunt": {"apply"},
			"pulumi":                    {"up"},
			"kubectl oc":                {"apply|create|delete|patch|scale|replace", "rollout restart|undo"},
			"helm":                      {"install|upgrade|rollback"},

			"cdk serverless sls sam firebase fly flyctl wrangler netlify vercel gcloud": {"... deploy"},
		}
	})},
	{"migrates a database", newPhrases(func() rows {
		return rows{
			"prisma":                 {"migrate dev|deploy", "db push|seed"},
			"manage.py django-admin": {"migrate"},
			"rails rake":             {"db:migrate|db:rollback|db:seed"},
			"artisan":                {"migrate*"},
			"alembic":                {"upgrade|downgrade"},
			"dotnet":                 {"ef database update"},
		}
	})},
	{"installs or removes software on the machine", newPhrases(func() rows {
		return rows{
			"apt apt-get dnf yum brew winget choco scoop snap pipx": {"install|remove|uninstall|purge|upgrade"},

			"npm pnpm": {"install|i|add|uninstall|remove -g|--global"},
		}
	})},
}

// Beyond returns a phrase for an effect of c that no rule holds and that bringing back the workspace's files would not take back, or "".
func Beyond(c *command) string {
	for _, effect := range effects {
		if effect.commands.match(c) {
			return effect.phrase
		}
	}
	switch {
	case slices.ContainsFunc(c.Changes, func(each change) bool {
		movesIn := each.Action == shell.Moves && each.To.Inside() // Undo moves it back.
		return each.Action >= shell.Moves && !movesIn && each.Path.Outside() && !each.Path.Device()
	}):
		return "changes files outside the workspace"
	case kills(c):
		return "ends processes"
	}
	return ""
}
