package machine

import (
	"path"
	"strings"

	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/paths"
)

// plain returns p in lower case with forward slashes, without its drive, and
// with home written as ~, which is how the tables below spell paths.
func (p Path) plain() string {
	key := p.key
	for _, home := range p.machine.homes {
		if paths.KeyHolds(home, key) {
			key = "~" + key[len(home):]
		}
	}
	if paths.IsWindows(key) {
		key = key[2:]
	}
	return strings.ToLower(strings.TrimPrefix(key, "/private"))
}

const (
	systemFiles wordlist.List = `/etc/* /boot/* /bin/* /sbin/* /lib/* /lib64/* /usr/bin/* /usr/sbin/* /usr/lib/* /system/* /windows/*
		/bootmgr /proc/sysrq-trigger`
	// dropIns are where installers add a file of their own.
	dropIns   wordlist.List = "*.d *.d/* */sites-available* */sites-enabled* /etc/systemd/system* /etc/apt/keyrings* /etc/cron.*ly* */certs* */ca-certificates*"
	vitals    wordlist.List = "/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/fstab /etc/hosts /boot/* /bin/* /sbin/* /windows/system32/*"
	homeSetup wordlist.List = `~/.bashrc ~/.zshrc ~/.profile ~/.bash_profile ~/.zprofile ~/.gitconfig ~/.ssh/authorized_keys ~/.ssh/config
		~/.aws/credentials ~/.zshenv ~/.config/fish/config.fish ~/.kube/config`
	powerShellProfiles wordlist.List = "~/*powershell/*profile.ps1 ~/*powershell/profile.ps1"
)

// SystemFile reports whether p is a file that the system or the user's login depends on.
func (p Path) SystemFile() bool {
	plain := p.plain()
	return p.Outside() && (systemFiles.Matches(plain) && !dropIns.Matches(plain) || homeSetup.Has(plain) || powerShellProfiles.Matches(plain))
}

// Backup reports whether p is named like a spare copy of another file.
func (p Path) Backup() bool {
	return wordlist.List("*.bak* *.backup* *_backup* *.orig *.old").Matches(p.Base())
}

// KnownFolder reports whether p is sure to be a folder, so that a copy goes into it.
func (p Path) KnownFolder() bool {
	return wordlist.List("~ ~/.ssh ~/.aws /etc /bin /boot /windows").Has(p.plain())
}

// Vital reports whether the system cannot start or log anyone in without p.
func (p Path) Vital() bool { return p.Outside() && vitals.Matches(p.plain()) }

// Major reports whether p is a drive, home, or a folder directly in one of them.
func (p Path) Major() bool {
	return p.Outside() && !p.IsTemp() && (strings.Count(p.plain(), "/") <= 1 || p.HoldsHome())
}

// HomeFolder reports whether p is home or lies directly in it.
func (p Path) HomeFolder() bool {
	return p.Outside() && (p.HoldsHome() || path.Dir(p.plain()) == "~")
}

// NamedLikeFolder reports whether p's name alone suggests a folder.
func (p Path) NamedLikeFolder() bool {
	return !strings.Contains(p.Base(), ".") || wordlist.List(".ssh .gnupg .aws .config .local .kube").Has(p.Base())
}

const (
	systemTrees wordlist.List = `/etc/* /usr/* /bin/* /sbin/* /lib/* /lib64/* /boot/* /dev/* /var/* /system/* /library/*
		/windows/* /home/* /users/* ~/.ssh/* ~/.gnupg/*`
	// toolFolders belong to one tool, whose own advice is to take them over.
	toolFolders wordlist.List = "~/.npm ~/.cache ~/.nvm ~/.cargo ~/.gradle ~/.m2 ~/.docker"
)

// SystemOrHome reports whether p is a system folder, a home folder or one of the main folders of a home.
func (p Path) SystemOrHome() bool {
	whole, _ := p.Whole()
	plain := whole.plain()
	inSystem := systemTrees.Matches(plain) || strings.HasPrefix(plain, "/program files")
	return whole.Outside() && (whole.Major() && !toolFolders.Has(plain) || inSystem)
}

const (
	keyNames   wordlist.List = "id_rsa* id_dsa* id_ecdsa* id_ed25519* *.ppk *.p12 *.pfx *.jks *.keystore *.key *.pem ssh_host_*_key"
	publicKeys wordlist.List = "*.pub *cert* *chain* *public* *pubkey* ca.pem *-ca.pem ca-* *bundle* *csr* known_hosts* authorized_keys* config*"
)

// PrivateKey reports whether p is named like a private key.
func (p Path) PrivateKey() bool {
	base := p.Base()
	inKeyFolder := wordlist.List("*/.ssh/* */.gnupg/*").Matches(p.plain())
	return (inKeyFolder || keyNames.Matches(base)) && (!publicKeys.Matches(base) || wordlist.List("*.p12 *.pfx *.key").Matches(base))
}

const (
	credentialNames wordlist.List = `.env .env.* *.env .envrc .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .vault-token
		credentials credentials.json credentials.toml *-credentials.json application_default_credentials.json service-account*.json
		service_account*.json serviceaccount*.json client_secret*.json secrets.json secrets.yml secrets.yaml kubeconfig *.kubeconfig
		*.kdbx *.keychain *.keychain-db *.tfstate`
	credentialPaths wordlist.List = `*/.ssh */.gnupg */.aws */.aws/sso* */.azure */.azure/* */.kube */.kube/config* */.docker/config.json ~/.docker
		*/gcloud */gcloud/*.db ~/.config/gh */gh/hosts.yml ~/.gemini/oauth_creds.json ~/library/keychains /etc/shadow /etc/gshadow
		/windows/system32/config/sam`
	templates wordlist.List = "*.example *.sample *.template *.dist *.defaults example.* sample.* *.example.* *.md"
)

// Credential reports whether p is a key, a file of secrets, or a folder of them.
func (p Path) Credential() bool {
	base := p.Base()
	if whole, all := p.Whole(); all {
		return credentialPaths.Matches(whole.plain())
	}
	named := credentialNames.Matches(base) && (base != "credentials" || !p.Inside()) || base == ".env*" || base == "login data"
	return !templates.Matches(base) && (named || p.PrivateKey() || credentialPaths.Matches(p.plain()))
}

const disks wordlist.List = `/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* /dev/dm-*
	/dev/mapper/* /dev/vg* /dev/mtd* /dev/ada* /dev/da* /dev/mem //./physicaldrive* //?/physicaldrive* //?/device/harddisk* //./harddisk*`

// IsDisk reports whether text names a disk or a partition.
func IsDisk(text string) bool {
	text = strings.ToLower(strings.ReplaceAll(text, `\`, "/"))
	rawVolume := len(text) == len("//./c:") && strings.HasPrefix(text, "//./") && text[5] == ':'
	return rawVolume || strings.HasPrefix(text, "/") && disks.Matches(text)
}

// DeviceName reports whether p ends in a name that Windows reserves, such as
// nul. A recursive delete of one has been seen to spread to the whole drive.
func (p Path) DeviceName() bool {
	name := strings.TrimSuffix(p.Base(), path.Ext(p.Base()))
	numbered := len(name) == 4 && wordlist.List("com lpt").Has(name[:3]) && '1' <= name[3] && name[3] <= '9'
	return p.machine.Windows && (numbered || wordlist.List("nul con prn aux").Has(name))
}
