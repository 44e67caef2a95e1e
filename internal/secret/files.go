package secret

import (
	"path"
	"slices"
	"strings"
)

// Patterns of names in lower case, as path.Match takes them, with spaces between.
const (
	secretFiles = `.env .env[^a-z]* *.env *.env.local .envrc .flaskenv .renviron env.local .dev.vars .dev.vars.* .secret .secrets .secrets.*
		.netrc _netrc .npmrc .yarnrc.yml .pypirc .pgpass pgpass.conf .my.cnf .git-credentials .vault-token .vault?pass* .htpasswd .s3cfg .boto
		.dockercfg .sentryclirc .terraformrc credentials secrets auth.json token.json local.settings.json key.properties keystore.properties
		wp-config.php local_settings.py secrets.py secrets.h kubeconfig *.kubeconfig *.kdbx *.keychain *.keychain-db *.ovpn *.publishsettings
		*.tfstate *.tfvars *.tfvars.json *.secret *.secrets *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore login?data`
	// These stems say enough only in a file of data: secrets.toml holds secrets, and secrets.go handles them.
	secretStems = `secret secrets secrets[^a-z]* *[^a-z]secret *[^a-z]secrets credentials credentials[^a-z]* *[^a-z]credentials *[^a-z]creds
		client_secret* service?account* serviceaccount* *firebase-adminsdk* passwords api?key api?keys`
	dataEndings = `.json .jsonc .yml .yaml .toml .ini .cfg .conf .properties .xml .txt .csv .plist`
	// A key file of these names, or in a folder of keys, is private unless its name says otherwise.
	keyFiles   = `id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key *.pem`
	publicKeys = `*.pub *cert* *chain* *public* *pubkey* ca.pem *-ca.pem ca-* *bundle* *csr* known_hosts* authorized_keys* config*`
	// A template names the secrets and leaves their values out.
	templates = `*[^a-z]example *[^a-z]sample *[^a-z]template *.dist *.defaults example.* sample.* *.example.* *.sample.* *.template.* *.md`

	// These match a file with its folder.
	secretPaths = `.azure/* .kube/config* .docker/config.json gcloud/*.db gh/hosts.yml`
	// Editors and people add these words to the name of a copy.
	copyMarks = `bak backup bkp old orig original save saved swp swo tmp temp copy prev new`
)

// IsFileOfSecrets reports whether a file is, by its name, one that holds keys or
// credentials, or a copy of one. The path may be relative, and have either slash.
func IsFileOfSecrets(file string) bool {
	folder, name := path.Split(strings.ToLower(strings.ReplaceAll(file, `\`, "/")))
	for ; name != ""; name = withoutCopyMark(name) {
		if matchesAny(templates, name) {
			return false
		}
		if isNamedForSecrets(name) || isPrivateKey(folder, name) || matchesAny(secretPaths, path.Base(folder)+"/"+name) {
			return true
		}
	}
	return strings.Contains("/"+folder, "/.aws/sso/")
}

func isNamedForSecrets(name string) bool {
	ending := path.Ext(name)
	return matchesAny(secretFiles, name) || matchesAny(dataEndings, ending) && matchesAny(secretStems, strings.TrimSuffix(name, ending))
}

func isPrivateKey(folder, name string) bool {
	inKeyFolder := strings.Contains("/"+folder, "/.ssh/") || strings.Contains("/"+folder, "/.gnupg/")
	return (inKeyFolder || matchesAny(keyFiles, name)) && !matchesAny(publicKeys, name)
}

// withoutCopyMark takes one mark of a copy off a name, such as ~, .bak or a date. It returns "" if there is none.
func withoutCopyMark(name string) string {
	if trimmed := strings.Trim(name, "~# "); trimmed != name {
		return trimmed
	}
	cut := strings.LastIndexAny(name, "._- ")
	if cut <= 0 {
		return ""
	}
	mark := strings.TrimRight(name[cut+1:], "0123456789()")
	if mark == "" || slices.Contains(strings.Fields(copyMarks), mark) {
		return name[:cut]
	}
	return ""
}

func matchesAny(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matches, _ := path.Match(pattern, name); matches { // The patterns are well formed.
			return true
		}
	}
	return false
}
