package secret

import (
	"strings"

	"yesman/internal/platform/lazy"
)

// tokenPrefixes start the keys of well-known services. Longer ones come first.
var tokenPrefixes = []string{
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-",
	"sk-ant-", "sk-proj-", "sk-", "gsk_", "xai-", "hf_", "r8_", "pplx-",
	"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "shpat_",
	"xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xapp-",
	"AKIA", "ASIA", "AIza", "GOCSPX-", "ya29.", "SG.",
	"npm_", "pypi-", "dckr_pat_", "dop_v1_", "sbp_", "sb_secret_", "hvs.", "tskey-", "lin_api_", "ntn_",
	"shpss_", "shpca_", "nfp_", "figd_", "dp.st.", "dp.pt.", "glsa_", "glptt-", "sntrys_", "sntryu_", "PMAK-", "NRAK-", "ATATT", "pul-",
	"xkeysib-", "tvly-", "nvapi-", "lsv2_pt_", "pcsk_", "pscale_pw_", "pscale_tkn_", "rubygems_", "sq0atp-", "sq0csp-", "hvb.", "fo1_",
	"AGE-SECRET-KEY-", "eyJ", // the last is a JSON web token
}

var prefixesByInitial = func() (index [256][]string) {
	for _, prefix := range tokenPrefixes {
		index[prefix[0]] = append(index[prefix[0]], prefix)
	}
	return index
}()

// knownToken reads the key that starts at the word text[start:end], less its prefix.
func knownToken(text string, start, end int) span {
	const shortest = 16
	for _, prefix := range prefixesByInitial[text[start]] {
		if !strings.HasPrefix(text[start:], prefix) {
			continue
		}
		from := start + len(prefix)
		if prefix == "eyJ" || strings.HasSuffix(prefix, ".") {
			end = pastDottedParts(text, from)
		}
		if end-from >= shortest && !readsAsWords(text[from:end]) {
			return span{from, end}
		}
	}
	return span{}
}

// pastDottedParts skips the parts of a token, of which an encrypted web token has the most.
func pastDottedParts(text string, at int) int {
	const mostParts = 5
	at = skip(text, at, isWordByte)
	for part := 1; part < mostParts && at+1 < len(text) && text[at] == '.' && isWordByte(text[at+1]); part++ {
		at = skip(text, at+1, isWordByte)
	}
	return at
}

// readsAsWords tells npm_config_cache_folder and ASIA_PACIFIC_SOUTHEAST from a key.
func readsAsWords(name string) bool {
	const longestWord = 15
	letters := 0
	for i := range len(name) {
		letters++
		if !isAlnum(name[i]) {
			letters = 0
		}
		if letters > longestWord || isDigit(name[i]) && i > 0 && isAlnum(name[i-1]) {
			return false
		}
	}
	return true
}

var keyHeader = lazy.Regexp(`^[A-Z ]{1,20}PRIVATE KEY( BLOCK)?-----(\r?\n(Proc-Type|DEK-Info): [\w,-]+)*`)

// privateKey reads the base64 lines that follow "-----BEGIN". It stops at the
// first other line, since the block need not have an end.
func privateKey(text string, from int) span {
	const fullLine = 40
	header := keyHeader().FindString(text[from:])
	if header == "" {
		return span{}
	}
	start := pastLineBreaks(text, from+len(header))
	body := span{start, start}
	for at := start; ; at = pastLineBreaks(text, body.end) {
		end := skip(text, at, func(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' })
		line, rest := text[at:end], text[pastLineBreaks(text, end):]
		isLast := strings.HasPrefix(rest, "-----END")
		endsLine := end == len(text) || strings.IndexByte("\r\n\\", text[end]) >= 0
		if line == strings.ToLower(line) || !isLast && !endsLine && len(line) < fullLine {
			return body
		}
		body.end = end
	}
}

// pastLineBreaks skips white space, and line breaks as JSON spells them.
func pastLineBreaks(text string, at int) int {
	for {
		at = skip(text, at, func(c byte) bool { return c <= ' ' })
		if !strings.HasPrefix(text[at:], `\n`) && !strings.HasPrefix(text[at:], `\r`) {
			return at
		}
		at += 2
	}
}
