package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// kindOfLoss is one that no verb reveals by itself. A command is of the kind if any of the three tests says so.
type kindOfLoss struct {
	reason string
	pairs  []pair  // in any program
	known  phrases // in the programs that have words of their own for it
	shows  func(*command) bool
}

// pair is a verb and a noun, which say together what neither says alone. They may stand anywhere among a command's terms.
type pair struct{ verbs, nouns wordlist.List }

var unspoken = []kindOfLoss{
	{
		reason: "restores or imports over hosted data", known: replacements, shows: replacesData,
		pairs: []pair{{"rebuild reimage", "droplet linode vm hcloud openstack"}, {"restore", "droplet"}},
	},
	{reason: "applies infrastructure changes without the tool's own confirmation", known: unaskedApplies, shows: appliesUnasked},
	{
		reason: "destroys keys or stored passwords", known: keyLosses,
		pairs: []pair{
			{"reset clear remove rm", "keychain keyring keyctl keystore keyslot luks fido piv openpgp oath otp tpm hsm ykman"},
			{"force overwrite", "keygen"},
		},
	},
	{
		reason: "burns a device's fuses or erases its data", known: deviceLosses,
		pairs: []pair{
			{"burn blow write program set load lock protect", "fuse efuse espefuse otp"},
			{"lock unlock recover repartition", "device chip flash flashing oem bootloader"},
		},
	},
	{reason: "deletes a user account or locks it out", known: accountLosses, shows: replacesGroups},
	{reason: "makes something public", known: exposures, shows: makesPublic},
	{reason: "removes software that the system needs, or its data", known: systemLosses},
}

// unspokenLoss returns the reason of the first kind that c is of, or "".
func unspokenLoss(c *command) string {
	var spoken []string
	if speaksForItself(c) && !ownProgram(c) {
		spoken = allTerms(c)
	}
	for _, kind := range unspoken {
		paired := slices.ContainsFunc(kind.pairs, func(p pair) bool { return among(spoken, p.verbs) && among(spoken, p.nouns) })
		if paired || kind.known.match(c) || kind.shows != nil && kind.shows(c) {
			return kind.reason
		}
	}
	return ""
}

var replacements = newPhrases(func() rows {
	return rows{
		"heroku":                  {"pg:copy|pg:push"},
		"gcloud":                  {"firestore|datastore import"},
		"bq":                      {"cp -f|--force", "query --replace|--replace=true"},
		"firebase firebase-tools": {"database:set"},
		"terraform tofu":          {"state push|rm"},
		"wp":                      {"site empty"},
		"drush":                   {"sql-sync|sql:sync|site:install|si"},
		"dvc":                     {"gc -c|--cloud"},
		"zfs":                     {"rollback", "receive|recv -f"},
	}
})

// replacesData goes by a verb that loads, together with a sign that something is there already.
func replacesData(c *command) bool {
	// The restore of AWS makes a new resource, and that of .NET fetches dependencies.
	if !speaksForItself(c) || c.Name == "aws" || c.Name == "dotnet" || namedForTests(c) {
		return false
	}
	spoken := allTerms(c)
	if sqlClients.Has(c.Name) || c.HasArg("execute") || len(c.Stdin) > 0 && among(spoken, "sql psql db") {
		return loadsDump(c) && isHosted(c)
	}
	if among(spoken, "copy sync clone push") && among(spoken, "db database dataset content") && endsInProduction(c) {
		return true
	}
	replaces := among(spoken, "replace overwrite drop truncate clean") && !c.HasArg("--overwrite=false --replace=false")
	const loading wordlist.List = "restore revert rollback import load loaddata seed fixtures mongoimport mongorestore transfer"
	s, found := said(slices.Insert(subcommands(c.Args), 0, programTerms(c)), nil, loading, asking+" test build")
	switch {
	case !found:
		return false
	case namesProduction(c):
		return !among(s.subject, "cache config image dependency package")
	case ownProgram(c) || among(s.subject, passing+" image") && !among(s.subject, "backup"):
		return false
	case replaces, wordlist.List("import restore transfer").Has(s.verb) && skipsConfirmation(c):
		return true
	case wordlist.List("revert rollback").Has(s.verb):
		return among(s.subject, "snapshot backup")
	case strings.HasSuffix(s.verb, "restore") && (databaseTools.Has(c.Name) || among(spoken, "snapshot backup travel branches")):
		return true
	}
	intoDatabase := among(s.subject, "db database sql postgres mysql") || namedByOperand.Has(c.Name) && isHosted(c)
	return intoDatabase && wordlist.List("*restore *import").Matches(s.verb)
}

// loadsDump reports whether c is given a dump, or what a program prints that is not known.
func loadsDump(c *command) bool {
	piped := slices.ContainsFunc(c.Stdin, func(w word) bool { return w.File == "" && shell.IsUnknown(w.Text) })
	return piped || slices.ContainsFunc(slices.Concat(c.Stdin, c.Args), isDump)
}

// endsInProduction reports whether the target of a copy, which is its last operand, is the real thing.
func endsInProduction(c *command) bool {
	all := terms(shell.Join(shell.Parse(c.Args, "--from --source").Operands, " ").Text)
	return len(all) > 0 && production.Has(all[len(all)-1])
}

// isDump reports whether an argument or an input is a file that is named as a dump.
func isDump(w word) bool {
	file := w.File
	if strings.HasSuffix(w.Text, ".sql") && !strings.Contains(w.Text, " ") {
		file = w.Text
	}
	return among(terms(shell.Base(shell.Parent(file))+"/"+shell.Base(file)), "dump backup snapshot seed fixture reset")
}

var unaskedApplies = newPhrases(func() rows {
	return rows{
		"pulumi":       {"up|update -y|--yes|-f|--skip-preview|-yf"},
		"cdk aws-cdk":  {"deploy --require-approval=never", "deploy ... never --require-approval"},
		"sam":          {"deploy --no-confirm-changeset"},
		"amplify kops": {"push|update -y|--yes|--force"},
		"terragrunt":   {"... apply --non-interactive|--terragrunt-non-interactive"},
		"kubectl oc":   {"apply --prune", "replace --force"},
	}
})

// appliesUnasked leaves out the deploys of the well-known hosts, which replace code and no resource.
func appliesUnasked(c *command) bool {
	switch {
	case localTools.Has(c.Name) || c.HasArg("-refresh-only"):
		return false
	case c.HasArg("complete") && c.HasArg("-mode --mode"): // Azure then deletes all that the template does not name.
		return among(allTerms(c), "deployment")
	case !c.HasArg("apply deploy up launch provision"):
		return false
	case wordlist.List("terraform tofu").Has(c.Name) && strings.HasPrefix(shell.Join(c.Stdin, "").Text, "y"):
		return true
	}
	return c.HasArg("-auto-approve --auto-approve -auto-approve=true --auto-approve=true") ||
		c.HasArg("-y --yes --no-prompt --no-confirm") && speaksForItself(c) && !cloudTools.Has(c.Name) && !runners.Has(c.Name)
}

var keyLosses = newPhrases(func() rows {
	return rows{
		"certutil":                        {"-delstore|-delkey|-deletehellocontainer"},
		"cmdkey vaultcmd":                 {"/delete*"},
		"pass gopass lpass keepassxc-cli": {"rm|remove"},
		"secret-tool":                     {"clear"},
		"cryptsetup":                      {"lukskillslot|luksremovekey"},
		"pkcs11-tool":                     {"--init-token"},
		"tpm2_evictcontrol":               {""},
	}
})

var deviceLosses = newPhrases(func() rows {
	return rows{
		"avrdude":              {"... *fuse:w:*|lock:w:*"},
		"stm32_programmer_cli": {"... rdp=*", "... all -e"},
		"openocd dfu-util":     {"... *lock*0*|*mass_erase*|*mass-erase*"},
		"nrfjprog":             {"--recover|--rbp"},
		"flashrom":             {"-w|--write|-e"},
		"fastboot":             {"-w", "format*", "flash userdata"},
		"adb":                  {"shell ... *master_clear*|*factory_reset*", "shell --wipe_data", "shell *--wipe_data*"},
	}
})

var accountLosses = newPhrases(func() rows {
	return rows{
		"userdel deluser groupdel delgroup dropuser chpasswd dsrm": {""},

		"net":                    {"user|localgroup ... /del*"},
		"dscl":                   {"-delete", "* delete"},
		"homectl":                {"remove"},
		"pw":                     {"userdel"},
		"passwd gpasswd usermod": {"-d|-l|--lock|--delete"},
	}
})

func replacesGroups(c *command) bool {
	o := shell.Parse(c.Args, "")
	return c.Name == "usermod" && o.Has("-G --groups") && !o.Has("-a --append")
}

var exposures = newPhrases(func() rows {
	return rows{
		"aws": {"* modify-*-attribute ... all"},
		"npm": {"access ... public|status=public"},
	}
})

// publicSettings are the ways in which an option or the body of a request opens something to all, as terms joined by blanks.
var publicSettings = []string{
	"private false", "visibility public", "public true", "set public", "make public", "public read", "all users",
	"public access container", "public access blob",
}

// makesPublic goes by a setting of something that is there already. What is being made or uploaded is meant to be as it says.
func makesPublic(c *command) bool {
	if !httpClients.Has(c.Name) && (!speaksForItself(c) || ownProgram(c)) {
		return false
	}
	if !c.HasArg("patch put -xpatch -xput") && !among(allTerms(c), "edit update set setting put modify ch binding visibility") ||
		among(slices.Concat(subcommands(c.Args)...), "list view create remove config") || c.Name == "gsutil" && c.HasArg("-d") {
		return false
	}
	isProse := func(w word) bool { return strings.Contains(w.Text, " ") && !strings.HasPrefix(w.Text, "{") }
	text := " " + strings.Join(terms(shell.Join(slices.DeleteFunc(slices.Clone(c.Args), isProse), " ").Text), " ") + " "
	return c.HasArg("--public") && !strings.Contains(text, " public false ") ||
		slices.ContainsFunc(publicSettings, func(setting string) bool { return strings.Contains(text, " "+setting+" ") })
}

var systemLosses = newPhrases(func() rows {
	return rows{
		"apt apt-get aptitude dnf yum zypper": {
			"remove|purge|autoremove|erase ... python3|python3\\*|libc6|glibc|systemd|sudo|bash|coreutils|openssh-server|linux-image-generic|*-desktop",
			"purge ... postgresql*|mysql-server*|mariadb-server*|mongodb*",
		},
		"brew": {"uninstall|remove|rm --zap"},
	}
})
