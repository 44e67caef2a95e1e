package machine

import (
	"slices"
	"strings"

	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/paths"
)

const (
	// cacheFolders hold one cache for each tool.
	cacheFolders wordlist.List = "~/.cache ~/library/caches /var/cache"
	// models are downloads that take hours to fetch again, although they are kept among caches.
	models wordlist.List = `huggingface* torch* whisper* model* *models* *-model* *_model* lm-studio lmstudio ollama gpt4all llama* clip keras tensorflow* tfhub* kaggle*
		*transformers* diffusers *dataset* vllm mlx* suno nemo* openai* instructlab *weights* *checkpoints*`
	// toolCaches are the caches that are not named so, each with all that is under it.
	toolCaches wordlist.List = `~/.npm ~/.pnpm-store ~/.local/share/pnpm/store ~/library/pnpm/store ~/.node-gyp ~/.electron ~/.electron-gyp ~/.turbo
		~/.gradle/daemon ~/.gradle/.tmp ~/.gradle/wrapper/dists ~/.m2/repository ~/.sbt/boot ~/.cargo/registry ~/.cargo/git ~/.rustup/downloads
		~/.rustup/tmp ~/go/pkg/mod ~/go/pkg/sumdb ~/.nuget/packages ~/.dartserver ~/.cocoapods/repos ~/.conda/pkgs ~/miniconda3/pkgs ~/anaconda3/pkgs
		~/.hex/packages ~/.julia/compiled ~/.stack/pantry ~/.local/share/virtualenvs ~/library/developer/xcode/deriveddata /var/lib/apt/lists ~/appdata/local/pnpm/store ~/appdata/local/go-build
		~/appdata/local/node-gyp ~/appdata/local/ms-playwright ~/appdata/local/microsoft/typescript ~/appdata/local/deno ~/appdata/local/composer/files`
	// logs are written anew by whatever made them, as are the files that mark a running process.
	logs wordlist.List = `*.log *.log.* *.out *.err /var/log/* */logs/* */log/* *.pid *.lock *.sock *.tmp *.pyc */.ds_store */thumbs.db */.zcompdump*
		/proc/* /sys/* /run/* /var/run/*`
)

// Cache reports whether p lies in one tool's own cache, which the tool fills again.
func (p Path) Cache() bool {
	plain := p.plain()
	for dir := range strings.FieldsSeq(string(cacheFolders)) {
		if rest, under := strings.CutPrefix(plain, dir+"/"); under {
			tool, _, _ := strings.Cut(rest, "/")
			return len(strings.Trim(tool, "*?."+Some)) > 1 && !strings.HasPrefix(tool, "*") && !models.Matches(tool) && !wordlist.Match("*/models*", rest)
		}
	}
	for dir := range strings.FieldsSeq(string(toolCaches)) {
		if rest, under := strings.CutPrefix(plain, dir); under && (rest == "" || rest[0] == '/') {
			return true
		}
	}
	return p.Base() == "__pycache__" || inNamedCache(plain)
}

// inNamedCache reports whether a path lies in a folder that is named as a cache, among the folders that tools keep in home.
func inNamedCache(plain string) bool {
	names := strings.Split(plain, "/")
	if !wordlist.List("~/.* ~/appdata/* ~/library/*").Matches(plain) || cacheFolders.Has(plain) || slices.ContainsFunc(names, models.Matches) {
		return false
	}
	at := slices.IndexFunc(names, wordlist.List("*cache *caches cached* tmp").Matches)
	return at >= 0 && !strings.ContainsAny(strings.Join(names[:at+1], ""), "*"+Some)
}

// Log reports whether p is named like a log, a lock or another file that nobody keeps.
func (p Path) Log() bool { return logs.Matches(p.plain()) }

const dependencies wordlist.List = `*/node_modules/* */site-packages/* */.venv/* */venv/* */.tox/* */vendor/* */.yarn/* */bin/activate* */scripts/activate*
	*/gradlew */gradlew.bat */mvnw */mvnw.cmd`

// Dependency reports whether p is a script that belongs to a package, a tool or the system, and not to the person.
func (p Path) Dependency() bool {
	plain := p.plain()
	installed := wordlist.List("~/.* ~/appdata/* ~/library/* ~/*conda*/* /usr/* /bin/* /sbin/* /etc/* /opt/* /windows/* /program*").Matches(plain)
	if installed && p.Outside() {
		return true
	}
	for _, root := range p.machine.roots { // The workspace itself may lie in such a folder.
		if paths.KeyHolds(root, p.key) {
			return dependencies.Matches(strings.ToLower(p.key[len(root):]))
		}
	}
	return dependencies.Matches(plain)
}
