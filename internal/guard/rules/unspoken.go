package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// unspoken are the kinds of loss that no verb reveals.
var unspoken = []struct {
	reason string
	holds  func(*command) bool
}{
	{"restores or imports over hosted data", replacesData},
	{"applies infrastructure changes without the tool's own confirmation", appliesUnasked},
	{"destroys keys or stored passwords", func(c *command) bool { return keyLosses.match(c) }},
	{"burns a device's fuses or erases its data", func(c *command) bool { return deviceLosses.match(c) }},
	{"deletes a user account or locks it out", func(c *command) bool { return accountLosses.match(c) || replacesGroups(c) }},
	{"makes something public", func(c *command) bool { return exposures.match(c) }},
	{"removes software that the system needs, or its data", func(c *command) bool { return systemLosses.match(c) }},
}

var replacements = newPhrases(func() rows {
	return rows{
		"heroku":                  {"pg:copy|pg:push"},
		"gcloud":                  {"sql|firestore|datastore import"},
		"bq":                      {"cp -f|--force", "query --replace|--replace=true"},
		"firebase firebase-tools": {"database:set|database:import"},
		"terraform tofu":          {"state push|rm"},
		"wp":                      {"db import", "site empty"},
		"drush":                   {"sql-sync|sql:sync|site:install|si"},
		"dvc":                     {"gc -c|--cloud"},
		"zfs":                     {"rollback", "receive|recv -f"},
	}
})

// replacesData goes by a verb that loads, together with a sign that something is there already.
func replacesData(c *command) bool {
	if replacements.match(c) || sqlClients.Has(c.Name) && slices.ContainsFunc(c.Stdin, isDump) && namesProduction(c) {
		return true
	}
	// The restore of AWS makes a new resource, and that of .NET fetches dependencies.
	if c.Delegates || localTools.Has(c.Name) || c.Name == "aws" || c.Name == "dotnet" {
		return false
	}
	const loading wordlist.List = "restore revert rollback import load loaddata seed fixtures mongoimport mongorestore"
	s, found := said(slices.Insert(subcommands(c.Args), 0, programTerms(c)), nil, loading, asking+" test build")
	if !found || among(s.subject, passing+" image") || namedForTests(c) {
		return false
	}
	replaces := c.HasArg("--replace --replace-all --replace=true --overwrite --drop --truncate --clean") || s.verb == "import" && skipsConfirmation(c)
	restores := wordlist.List("restore revert rollback").Has(s.verb) && among(s.subject, "snapshot backup travel branches") ||
		wordlist.List("restore import").Has(s.verb) && among(s.subject, "db database postgres mysql")
	return (replaces || restores) && !ownProgram(c) || namesProduction(c)
}

// isDump reports whether input comes from a file that is named as a dump, or from another program.
func isDump(input word) bool {
	return among(terms(shell.Base(shell.Parent(input.File))+"/"+shell.Base(input.File)), "dump backup seed fixture") || input.File == "" && shell.IsUnknown(input.Text)
}

var unaskedApplies = newPhrases(func() rows {
	return rows{
		"pulumi":      {"up|update -y|--yes|-f|--skip-preview|-yf"},
		"cdk aws-cdk": {"deploy --require-approval=never", "deploy ... never --require-approval"},
		"sam":         {"deploy --no-confirm-changeset"},
		"terragrunt":  {"... apply --non-interactive|--terragrunt-non-interactive"},
		"kubectl oc":  {"apply --prune", "replace --force"},
		"az":          {"deployment ... complete --mode"},
	}
})

func appliesUnasked(c *command) bool {
	approved := c.HasArg("-auto-approve --auto-approve -auto-approve=true --auto-approve=true") ||
		wordlist.List("terraform tofu").Has(c.Name) && strings.HasPrefix(shell.Join(c.Stdin, "").Text, "y")
	approved = approved || c.HasArg("apply") && c.HasArg("-y --yes") && !c.Delegates && among(slices.Concat(subcommands(c.Args)...), "schema stack infra")
	return approved && c.HasArg("apply deploy up") && !localTools.Has(c.Name) && !c.HasArg("-refresh-only") || unaskedApplies.match(c)
}

var keyLosses = newPhrases(func() rows {
	return rows{
		"certutil":             {"-delstore|-delkey|-deletehellocontainer"},
		"cmdkey vaultcmd":      {"/delete*"},
		"pass gopass":          {"rm|remove"},
		"secret-tool":          {"clear"},
		"ykman":                {"* reset"},
		"cryptsetup":           {"lukskillslot|luksremovekey"},
		"manage-bde":           {"-delete"},
		"clear-tpm tpm2_clear": {""},
	}
})

var deviceLosses = newPhrases(func() rows {
	return rows{
		"espefuse espefuse.py": {"... burn*|*protect*"},
		"avrdude":              {"... *fuse:w:*|lock:w:*"},
		"stm32_programmer_cli": {"... rdp=*", "... all -e"},
		"nrfjprog":             {"--recover|--rbp"},
		"picotool":             {"otp set|load|lock"},
		"fastboot":             {"-w", "format*", "flashing|oem unlock*|lock*", "flash userdata"},
		"adb":                  {"shell ... *master_clear*|*factory_reset*", "shell --wipe_data", "shell *--wipe_data*"},
	}
})

var accountLosses = newPhrases(func() rows {
	return rows{
		"userdel deluser groupdel delgroup dropuser": {""},

		"net":     {"user|localgroup ... /del*"},
		"pw":      {"userdel"},
		"passwd":  {"-d|-l|--lock"},
		"usermod": {"--lock"},
		"dscl":    {"-delete"},
	}
})

func replacesGroups(c *command) bool {
	o := shell.Parse(c.Args, "")
	return c.Name == "usermod" && o.Has("-G --groups") && !o.Has("-a --append")
}

var exposures = newPhrases(func() rows {
	return rows{
		"gh glab": {
			"repo edit|update ... public --visibility", "repo edit|update --visibility=public",
			"api ... private=false|visibility=public",
		},
		"aws":    {"s3api put-bucket-acl ... public-read*"},
		"gsutil": {"iam|acl ch ... allusers*", "acl set public-read*"},
		"gcloud": {"storage ... add-iam-policy-binding --member=allusers"},
		"npm":    {"access ... public|status=public"},
	}
})

var systemLosses = newPhrases(func() rows {
	return rows{
		"apt apt-get aptitude dnf yum zypper": {
			"remove|purge|autoremove|erase ... python3|python3\\*|libc6|glibc|systemd|sudo|bash|coreutils|openssh-server|linux-image-generic|*-desktop",
			"purge ... postgresql*|mysql-server*|mariadb-server*|mongodb*",
		},
		"brew": {"uninstall|remove|rm --zap"},
	}
})

// deletedByRequest reports whether c asks another host over HTTP to delete something lasting, such as /projects/shop.
func deletedByRequest(c *command) bool {
	if !wordlist.List("curl invoke-webrequest http https xh gh glab").Has(c.Name) || c.Rehearses() || onThisMachine(c) {
		return false
	}
	deletes := c.HasArg("delete -xdelete --request=delete --method=delete")
	return slices.ContainsFunc(c.Args, func(w word) bool {
		address, _, _ := strings.Cut(w.Text, "?")
		names := strings.Split(strings.TrimSuffix(address, "/"), "/")
		last := terms(strings.Join(names[max(len(names)-2, 1):], "/"))
		return !strings.Contains(address, " ") && (deletes && among(last, lasting) && !among(last, disposable+" "+passing) || strings.HasSuffix(address, "/_delete_by_query"))
	})
}
