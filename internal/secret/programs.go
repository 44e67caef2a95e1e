package secret

// program says where one program, or one of its subcommands, takes a secret.
// Its lists are words with spaces between them. An option whose own name gives
// the secret away, such as --password, needs no entry.
type program struct {
	names string
	verbs string // the subcommand, word by word, with | between alternatives
	needs string // one of these options must be there

	options  string // the secret follows, as a word or after = or :
	attached string // it follows with no space
	logins   string // a user's name and the secret follow, with joint between them
	joint    string // ":" if empty
	cookies  string
	after    string // words that the secret follows

	position int    // the secret is this operand, from 1
	valued   string // options whose value is no operand
	login    bool   // the first operand is a login
	pairs    bool   // every NAME=value is a secret
	named    bool   // the word after a secret's name is the secret
	stdin    bool

	clusters bool // -su is -s -u
	wraps    bool // its first operand starts another command
}

const storeOptions = "-a --app -e --env -c --config -p --project -n --name --id -R --repo --org --context --scope -s --stage -t --type --site"

//nolint:misspell // The broker is called Mosquitto.
var programs = []program{
	// Databases and brokers
	{names: "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlsh mysqlpump mariadb mariadb-dump mariadb-admin", attached: "-p"},
	{names: "mysqladmin mariadb-admin", after: "password"},
	{names: "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat cqlsh cypher-shell neo4j-shell influx beeline couchbase-cli rabbitmqadmin", options: "-p"},
	{names: "redis-cli valkey-cli keydb-cli redis-benchmark", options: "-a"},
	{names: "redis-cli valkey-cli keydb-cli", verbs: "auth", position: 1},
	{names: "redis-cli valkey-cli keydb-cli", verbs: "auth", position: 2},
	{names: "sqlcmd bcp osql isql tsql mssql-cli mosquitto_pub mosquitto_sub ipmitool", options: "-P /P", attached: "-P"},
	{names: "sqlplus expdp impdp sqlldr rman", login: true, joint: "/"},
	{names: "rabbitmqctl", verbs: "add_user|change_password|authenticate_user", position: 2},
	{names: "mosquitto_passwd", needs: "-b", position: 3},
	{names: "neo4j-admin", after: "set-initial-password"},
	{names: "mc", verbs: "alias set", position: 4},
	{names: "influx", options: "-t"},
	{names: "psql pg_dump createuser", needs: "-W --password -P", stdin: true},

	// The web and remote machines
	{names: "curl", logins: "-u --user -U --proxy-user -E --cert", cookies: "-b", clusters: true},
	{names: "http https xh", logins: "-a --auth"},
	{names: "ab", logins: "-A -P", cookies: "-C"},
	{names: "ngrok", logins: "--basic-auth -auth", after: "authtoken add-authtoken add-api-key"},
	{names: "etcdctl", logins: "--user"},
	{names: "lftp", logins: "-u", joint: ","},
	{names: "smbclient rpcclient smbget net winexe", logins: "-U --user", joint: "%"},
	{names: "sshpass", options: "-p", attached: "-p", wraps: true},
	{names: "ssh-keygen", options: "-N -P"},
	{names: "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", options: "-w"},
	{names: "ldappasswd slappasswd", options: "-s"},
	{names: "xfreerdp xfreerdp3 rdesktop ncftpget ncftpput psexec psexec64 evil-winrm", options: "-p /p"},
	{names: "snmpwalk snmpget snmpset", options: "-c -A -X"},
	{names: "nmcli", after: "password"},
	{names: "wpa_passphrase", position: 2},
	{names: "networksetup", needs: "-setairportnetwork", position: 3},

	// Logins
	{names: "docker podman buildah nerdctl skopeo oras crane helm az oc cf argocd ibmcloud npm expo", verbs: "login", options: "-p"},
	{names: "docker podman", verbs: "login", attached: "-p"},
	{names: "az", verbs: "sql|postgres|mysql|ad", options: "-p"},
	{names: "vercel", options: "-t"},
	{names: "cloudflared", verbs: "service install", position: 1},
	{names: "grafana-cli grafana", after: "reset-admin-password"},
	{names: "caddy", verbs: "hash-password", options: "--plaintext -p"},
	{names: "cf", verbs: "auth", position: 2},
	{names: "vault bao cargo wandb", verbs: "login", position: 1},
	{names: "snyk", verbs: "auth", position: 1},
	{names: "bw", verbs: "login", position: 2},
	{names: "bw", verbs: "unlock", position: 1},
	{names: "doctl", options: "-t"},
	{names: "gh glab", verbs: "login", options: "-t"},
	{names: "twine", options: "-p"},
	{names: "nuget", options: "-k -p", after: "setapikey"},
	{names: "npm-cli-login", options: "-p"},
	{names: "poetry", verbs: "config", named: true},
	{names: "git npm pnpm yarn pip wp composer bundle gcloud aws conda", verbs: "config|configure", named: true},

	// The machine's own accounts
	{names: "sudo", needs: "-S --stdin", valued: "-u -g -p", stdin: true, clusters: true, wraps: true},
	{names: "su passwd chpasswd smbpasswd kinit vncpasswd cryptsetup openconnect ssh-add mkpasswd", stdin: true},
	{names: "useradd usermod", options: "-p"},
	{names: "mkpasswd", position: 1, valued: "-m -S -R"},
	{names: "htpasswd", needs: "-b", position: 3, valued: "-C", clusters: true},
	{names: "htpasswd", needs: "-n", position: 2, valued: "-C", clusters: true},
	{names: "htpasswd", needs: "-i", stdin: true, clusters: true},
	{names: "net", verbs: "user", position: 2},
	{names: "net", verbs: "use", position: 2},
	{names: "net", verbs: "use", position: 3},
	{names: "schtasks", options: "/rp /p"},
	{names: "sc", after: "password="},
	{names: "dscl", needs: "-passwd", position: 3},
	{names: "set", needs: "-x -gx -Ux -g", named: true},
	{names: "set-item new-item reg", named: true},

	// Archives and keys
	{names: "7z 7za 7zz rar unrar", attached: "-p -hp"},
	{names: "zip unzip", options: "-P", clusters: true},
	{names: "openssl", verbs: "enc|aes-256-cbc|aes-128-cbc", options: "-k -K"},
	{names: "openssl", options: "-hmac"},
	{names: "openssl", verbs: "passwd", position: 1, valued: "-salt -in", stdin: true},
	{names: "gpg gpg2", needs: "--passphrase-fd", stdin: true},
	{names: "pdftk", after: "input_pw user_pw owner_pw"},
	{names: "signtool certutil", options: "/p -p"},
	{names: "security", verbs: "add-generic-password|add-internet-password", options: "-w"},
	{names: "security", verbs: "unlock-keychain|create-keychain", options: "-p"},
	{names: "security", verbs: "import|set-key-partition-list", options: "-P"},
	{names: "convertto-securestring", position: 1, stdin: true},

	// Secret stores
	{names: "gh glab", verbs: "secret|variable set", options: "-b --body -v --value", stdin: true},
	{names: "glab", verbs: "variable set", position: 2},
	{names: "kubectl oc k microk8s", verbs: "create secret", logins: "--from-literal", joint: "="},
	{names: "aws", verbs: "secretsmanager", options: "--secret-string --secret-binary"},
	{names: "aws", verbs: "ssm put-parameter", options: "--value"},
	{names: "az", verbs: "secret set", options: "--value", pairs: true},
	{names: "vault bao", verbs: "put|patch|write", pairs: true, stdin: true},
	{names: "vault bao", verbs: "unseal", position: 1},
	{names: "fly flyctl supabase doppler infisical modal encore", verbs: "secrets|secret set|import|create", pairs: true, stdin: true},
	{names: "doppler dotnet sst", verbs: "secrets|user-secrets|secret set", position: 2, valued: storeOptions},
	{names: "railway", verbs: "variables", logins: "--set", joint: "="},
	{names: "firebase", verbs: "functions:config:set", pairs: true},
	{names: "consul etcdctl redis-cli", verbs: "put|set", named: true},
	{names: "vercel eas", verbs: "env|secret:create|env:create", options: "--value", stdin: true},
	{names: "netlify convex dotenvx dotenv heroku travis azd", verbs: "env:set|set|config:set", named: true},
	{names: "pulumi", verbs: "config set", needs: "--secret", position: 2, valued: storeOptions, stdin: true},
	{names: "chamber", verbs: "write", position: 3},
	{names: "ansible-vault", verbs: "encrypt_string", position: 1, valued: "-n --name --vault-id --vault-password-file --stdin-name", stdin: true},
	{names: "pass gopass secret-tool keyring systemd-creds kubeseal", verbs: "insert|store|set|encrypt|--raw", stdin: true},
	{names: "databricks", verbs: "secrets", options: "--string-value"},
	{names: "rclone", verbs: "obscure", position: 1},
	{names: "set-secret", position: 2, valued: "-Vault"},
}
