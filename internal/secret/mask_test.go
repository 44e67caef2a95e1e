package secret

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// cases have what is to be hidden in «». The marks also keep secret scanners calm.
var cases = []string{
	`curl -H "Authorization: Bearer «abc.def»" https://example.com`,
	`curl -H 'Authorization: Basic «dXNlcjpwYXNz»' -H 'X-Api-Key: «plain»'`,
	`curl -H "Authorization: «4f9a81c2d7»" -H "Cookie: «sid=abc; theme=dark»"`,
	`irm $u -Headers @{Authorization = "Bearer «a1b2c3d4e5»"}`,
	`curl -s -u admin:«hunter2» x; curl --user 'a@b.c:«p w»' x`,
	`API_KEY=«abc» npm start`,
	`export DB_PASSWORD='«two words»' && make`,
	`PGPASSWORD="«a;b&c»" psql`,
	`KEY=«abc»;SECRET_KEY_BASE=«def»|cat`,
	`docker run -e "GITHUB_TOKEN=«abc»" -u 1000:1000 -p 80:80 app`,
	`$env:OPENAI_API_KEY = "«abc»"; $password='«x y»'`,
	`[Environment]::SetEnvironmentVariable("API_KEY", "«abc»", "User")`,
	`ConvertTo-SecureString "«abc»" -AsPlainText; Connect-Thing -ApiKey «abc»`,
	`set "API_TOKEN=«abc»" & set DB_PASS=«abc»&& setx API_KEY "«abc»"`,
	`cmdkey /user:me /pass:«abc»`,
	`app "Server=db;User Id=sa;Password=«abc»;Encrypt=true"`,
	`curl -d '{"user":"me","password":"«a b»","clientSecret": "«c»"}'`,
	`curl -d "{\"access_token\": \"«abc»\", \"n\": 1}"`,
	`echo {"password": "«a\"b»"}`,
	"cat > a.yml <<E\ndb:\n  password: «hunter»\nE",
	`printf "A_TOKEN=«abc»\nPORT=80\n"`,
	`psql postgres://me:«p@ss»@db:5432/app "redis://:«a&b»@cache"`,
	`git clone https://«0123456789abcdef0123»@example.com/a.git`,
	`curl "https://example.com/?key=«a1b2c3d4e5»&page=2&access_token=«x»"`,
	`tool --password «abc» --api-key=«def» --token "«g h»" --verbose`,
	`mysql -u root -p«abc» app; mysql -p'«a b»'; mkdir -p x`,
	`sshpass -p «abc» ssh -p 22 host; docker login -u me -p «abc»; redis-cli -a «abc» ping`,
	`aws configure set aws_secret_access_key «abc/def»`,
	`npm config set //registry.example.com/:_authToken «abc»`,
	`echo ghp_«0123456789abcdefghijABCDEFGHIJ012345» AKIA«IOSFODNN7EXAMPLE» sk-ant-«api03-abcdefghij0123»`,
	`echo eyJ«hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl» | jwt`,
	"echo '-----BEGIN RSA PRIVATE KEY-----\n«MIIEowIBAAKCAQEA\nQUJD+/8=»\n-----END RSA PRIVATE KEY-----' > k",
	`{"k":"-----BEGIN PRIVATE KEY-----\n«MIIEowIBAAKCAQEA\nQUJD»\n-----END PRIVATE KEY-----\n"}`,

	// What follows a secret stays in sight.
	`TOKEN= rm -rf build`,
	`$token=Remove-Item build; $env:API_KEY=rm build`,
	`TOKEN=«abc»$(rm -rf build)`,
	"TOKEN=\"«abc»`rm -rf build`\"",
	`TOKEN="«abc»; rm -rf build`,
	`TOKEN="«abc»\"; rm -rf build; echo "x"`,
	`echo "PASSWORD="x;reboot;"y"`,
	`echo don't; echo 'TOKEN='; rm -rf build; echo 'x'`,
	"tool --password\nrm -rf build",
	`curl http://host:80;reboot;me@host`,
	"echo -----BEGIN PRIVATE KEY-----\n«MIIEowIBAAKCAQEA»\nreboot\necho -----END PRIVATE KEY-----",

	// No secrets.
	`TOKEN=$(gh auth token) API_KEY="$KEY" A_SECRET=${B} C_TOKEN=%D% PWD=/srv make`,
	`curl -H "Authorization: Bearer $TOKEN" https://me:$PASS@host ssh://git@host`,
	`git commit -m "fix token: refresh the bearer token early"`,
	`sort --key=2; TOKEN_FILE=a.txt MAX_TOKENS=100 USE_TOKEN=true go test`,
	`docker login --password-stdin host; psql --no-password app; mysql -p app`,
	`python -c "sorted(x, key=len); token == y"`,
	`echo $npm_config_cache_folder_name task-0123456789abcdefgh sk-learn-is-a-nice-library`,
	`curl -u`,
}

var (
	marked = regexp.MustCompile(`«[^»]*»`)
	unmark = strings.NewReplacer("«", "", "»", "")
)

func listedCases(t *testing.T) (listed []string) {
	data, err := os.ReadFile("testdata/secrets.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			listed = append(listed, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return listed
}

func TestMaskWithHidesAVariablesValue(t *testing.T) {
	for _, command := range []string{
		`TOKEN=hunter2; rm -rf /srv/$TOKEN`, `$env:API_KEY = "hunter2"; rm -r /srv/$env:API_KEY`, `set PASS=hunter2& rd /s \srv\%PASS%`,
	} {
		if got := MaskWith("would delete /srv/hunter2, with KEY=abc", command); got != "would delete /srv/•••, with KEY=•••" {
			t.Errorf("%s gave %s", command, got)
		}
	}
	if got := MaskWith("would delete /srv/data", "DIR=data TOKEN=e; rm -rf /srv/$DIR"); got != "would delete /srv/data" {
		t.Error(got)
	}
}

func TestMask(t *testing.T) {
	for _, c := range append(listedCases(t), cases...) {
		text, want := unmark.Replace(c), marked.ReplaceAllString(c, hidden)
		if got := Mask(text); got != want {
			t.Errorf("Mask(%s)\n got %s\nwant %s", text, got, want)
		}
		if again := Mask(want); again != want {
			t.Errorf("masked again, %s\nbecomes %s", want, again)
		}
	}
}

var jumble = rapid.Custom(func(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
		"TOKEN", "TOKEN=", "key=", "--password ", "Bearer ", "Cookie: ", "a://", "curl -u ", "mysql -p", "sshpass -p ",
		"echo ", " | sudo -S", "IDENTIFIED BY ", "PASS=", "?key=", "curl -b ", "net user a ", "<<<", "a://ntfy.sh/", "fly secrets set ", " ",
		"ghp_", "eyJ", "-----BEGIN PRIVATE KEY-----", "a1B2c3d4e5", "x", "-",
		"=", ":", "@", " ", `"`, "'", `\`, "$", ";", "\n", ",", "/", ".", "(",
	}), 0, 14).Draw(t, "pieces"), "")
})

func TestMaskingTwiceChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		once := Mask(jumble.Draw(t, "text"))
		if twice := Mask(once); twice != once {
			t.Fatalf("%q becomes %q", once, twice)
		}
	})
}

func TestMaskKeepsTheNextCommand(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		next := rapid.SampledFrom([]string{";", " && ", "|", "\n", "$(", "`"}).Draw(t, "joint") + "rm -rf build;"
		if got := Mask(jumble.Draw(t, "before") + next + jumble.Draw(t, "after")); !strings.Contains(got, next) {
			t.Fatalf("%q is gone from %q", next, got)
		}
	})
}

func TestOrdinaryCommandsStayReadable(t *testing.T) {
	data, err := os.ReadFile("../../../shared/data/commands/ordinary.jsonl")
	if err != nil {
		t.Skip("the list of ordinary commands is absent")
	}
	total, changed := 0, 0
	for line := range bytes.Lines(data) {
		var entry struct{ Command string }
		if err := json.Unmarshal(line, &entry); err != nil {
			t.Fatal(err)
		}
		total++
		if masked := Mask(entry.Command); masked != entry.Command {
			changed++
			t.Log(masked)
		}
	}
	if changed*200 > total {
		t.Errorf("%d of %d commands changed, want at most 0.5%%", changed, total)
	}
}

func BenchmarkMask(b *testing.B) {
	texts := map[string]string{"ordinary": `cd app && go test -run 'TestStore' -v ./pkg/... 2>&1 | grep -E "PASS|FAIL"`}
	for _, piece := range []string{
		"mysql ", "curl -b a", "create user ", "(echo a;", "echo a|su|", "cat|", "'a \"", "su <<a ", "?key=", "PASS=", "1:", "a://b/hooks/", "--cookie a",
		"key=", `key="`, `key=\"`, "a://", "eyJ.", "Cookie:", "curl -u", "TOKEN=a ", "-----BEGIN PRIVATE KEY-----\n",
	} {
		texts["megabyte of "+piece] = strings.Repeat(piece, 1<<20/len(piece))
	}
	for name, text := range texts {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Mask(text)
			}
		})
	}
}
