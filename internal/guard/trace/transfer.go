package trace

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

func transferModels() map[wordlist.List]model {
	return map[wordlist.List]model{
		"fetch aria2c":          func(s step) []word { return s.download(shell.Parse(s.Args, "-o").Values("-o")) },
		"sftp ftp":              step.sftp,
		"curl":                  step.curl,
		"wget":                  step.wget,
		"http https xh":         step.httpie,
		"invoke-webrequest":     step.webRequest,
		"start-bitstransfer":    step.bitsTransfer,
		"certutil bitsadmin":    step.windowsDownload,
		"scp pscp rsync rclone": step.remoteCopy,
		"aws gsutil gcloud az":  step.cloudCopy,
		"gh":                    step.gh,

		"nc ncat netcat socat telnet": step.netcat,
		"mail mailx mutt sendmail":    step.mail,
		"pastebinit wgetpaste ffsend": func(s step) []word { return s.send(otherHost, s.input(shell.Parse(s.Args, "").Operands)) },
		"send-mailmessage": func(s step) []word {
			return s.send(otherHost, append(s.content(s.Param("attachments")), s.Param("body")...))
		},
	}
}

// otherHost stands for an address that is never this machine.
const otherHost = ""

func isURL(text string) bool { return wordlist.List("http://* https://* ftp://*").Matches(text) }

func downloaded() []word { return []word{{Text: machine.Some, Origin: shell.Origin{Downloaded: true}}} }

// send notes that the command sends data to an address.
func (s step) send(address string, data []word) []word {
	if !machine.IsLocal(address) {
		s.Sent = append(s.Sent, data...)
	}
	return shell.Unknown()
}

// download notes that the command fetches something into files, or else to its output.
func (s step) download(files []word) []word {
	toOutput := len(files) == 0
	for _, file := range files {
		if file.Text == "-" || file.Text == "/dev/stdout" {
			toOutput = true
		} else {
			s.save(file, downloaded(), false)
			s.Saves = append(s.Saves, file)
		}
	}
	if toOutput {
		return downloaded()
	}
	return nil
}

// remoteNames returns the files that URLs are saved as in dir.
func remoteNames(urls, dir []word) []word {
	prefix := "."
	if len(dir) > 0 && len(dir[0].Text) < shell.MaxDir {
		prefix = dir[0].Text
	}
	return shell.Map(urls, func(url string) string {
		url, _, _ = strings.Cut(url, "?")
		return prefix + "/" + shell.Base(url)
	})
}

// address returns the operand that is the URL.
func address(o shell.Options) string {
	if at := slices.IndexFunc(o.Operands, func(w word) bool { return isURL(w.Text) }); at >= 0 {
		return o.Operand(at)
	}
	return o.Operand(0)
}

// attached returns the files named by fields such as @file, name=@file;type=x and name=<file.
func attached(fields []word) []word {
	var files []word
	for _, field := range fields {
		if at := strings.IndexAny(field.Text, "@<"); at >= 0 && !strings.ContainsAny(field.Text[:at], ` {"&`) {
			file, _, _ := strings.Cut(field.Text[at+1:], ";")
			files = append(files, word{Text: strings.Trim(file, `"`)})
		}
	}
	return files
}

const curlData wordlist.List = "-d --data --data-binary --data-raw --data-ascii --data-urlencode --json -F --form"

func (s step) curl() []word {
	o := shell.Parse(s.Args, curlData+` -T --upload-file -o --output --output-dir -H --header -X --request -u --user -A -b -c -e -m -w -x -K -E
		--cert --key --cacert --netrc-file --unix-socket --max-time --connect-timeout --retry --proto --url`)
	o.Operands = append(o.Operands, o.Values("--url")...)
	data := o.Values(curlData)
	// A token in an address or a header is being used; a whole key there is being sent.
	for _, w := range slices.Concat(o.Operands, o.Values("-H --header")) {
		if w.Secret != "" && s.Path(w.Secret).PrivateKey() {
			data = append(data, w)
		}
	}
	s.send(address(o), slices.Concat(data, s.content(attached(data)), s.content(o.Values("-T --upload-file"))))
	if o.Has("-O --remote-name") {
		return s.download(remoteNames(o.Operands, o.Values("--output-dir")))
	}
	return s.download(o.Values("-o --output"))
}

func (s step) wget() []word {
	o := shell.Parse(s.Args, "-O --output-document -P --directory-prefix -o --header --post-file --post-data --body-file --body-data --method -T -t")
	s.send(address(o), append(s.content(o.Values("--post-file --body-file")), o.Values("--post-data --body-data")...))
	if files := o.Values("-O --output-document"); files != nil {
		return s.download(files)
	}
	return s.download(remoteNames(o.Operands, o.Values("-P --directory-prefix")))
}

func (s step) httpie() []word {
	o := shell.Parse(s.Args, "-o --output -a --auth --cert --cert-key")
	if wordlist.List("GET POST PUT PATCH").Has(o.Operand(0)) {
		o.Operands = o.After(1)
	}
	if !strings.HasPrefix(o.Operand(0), ":") {
		s.send(o.Operand(0), append(s.content(attached(o.After(1))), s.Stdin...))
	}
	return s.download(o.Values("-o --output"))
}

func (s step) webRequest() []word {
	data := slices.Concat(s.Stdin, s.Param("body"), s.Param("form"), s.content(s.Param("infile")), s.content(s.Param("form")))
	s.send(shell.Join(s.Param("uri"), " ").Text, data)
	return s.download(s.Param("outfile"))
}

func (s step) bitsTransfer() []word {
	if to := shell.Join(s.Param("destination"), " ").Text; isURL(to) {
		return s.send(to, s.content(s.Param("source")))
	}
	return s.download(s.Param("destination"))
}

func (s step) windowsDownload() []word {
	if at := slices.IndexFunc(s.Args, func(w word) bool { return isURL(w.Text) }); at >= 0 {
		return s.download(s.Args[at+1:])
	}
	return shell.Unknown()
}

func (s step) remoteCopy() []word {
	o := shell.Parse(s.Args, "-i -P -o -F -J -e --rsh --exclude --include --exclude-from --filter -pw")
	if s.Name == "rsync" {
		o = shell.Parse(s.Args, shell.RsyncValued)
	}
	last := len(o.Operands) - 1
	if host, _, remote := shell.CutHost(o.Operand(last)); remote {
		local := slices.DeleteFunc(slices.Clone(o.Operands[:last]), func(w word) bool {
			_, _, remote := shell.CutHost(w.Text)
			return remote
		})
		s.send(host, s.content(local))
	}
	return shell.Unknown()
}

func (s step) cloudCopy() []word {
	o := shell.Parse(s.Args, "--file -f --body --exclude --include --profile --region --acl")
	for i := 1; i < len(o.Operands); i++ {
		if wordlist.List("s3://* gs://*").Matches(o.Operand(i)) && !strings.Contains(o.Operand(i-1), "://") {
			s.send(otherHost, s.content(o.Operands[i-1:i]))
		}
	}
	if s.HasArg("upload put-object") {
		s.send(otherHost, s.content(o.Values("--file -f --body")))
	}
	return shell.Unknown()
}

func (s step) gh() []word {
	o := shell.Parse(s.Args, "-d --desc -f --filename -F --body-file -b --body -t --title -n --notes -R --repo")
	switch o.Operand(0) {
	case "gist":
		if o.Operand(1) == "create" || o.Operand(1) == "new" {
			s.send(otherHost, s.input(o.After(2)))
		}
	case "api":
		return downloaded()
	case "release":
		s.send(otherHost, s.content(o.After(3)))
	case "issue", "pr":
		s.send(otherHost, append(s.content(o.Values("-F --body-file")), o.Values("-b --body")...))
	}
	return shell.Unknown()
}

func (s step) netcat() []word {
	return s.send(shell.Parse(s.Args, "-w -q -p").Operand(0), s.Stdin)
}

func (s step) mail() []word {
	return s.send(otherHost, append(s.content(shell.Parse(s.Args, "-a -A -s").Values("-a -A")), s.Stdin...))
}

func (s step) sftp() []word {
	host := shell.Parse(s.Args, "-b -i -P -o").Operand(0)
	for _, line := range s.scope.Afford(shell.Items(s.Stdin)) {
		if fields := strings.Fields(line.Text); len(fields) > 1 && fields[0] == "put" {
			s.send(host, s.content(shell.Words(fields[1])))
		}
	}
	return shell.Unknown()
}
