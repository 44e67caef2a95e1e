package main

import (
	"os"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var windowsEncodings = map[string]encoding.Encoding{
	"utf-8": unicode.UTF8BOM, "utf-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
}

func scriptEncode(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 || windowsEncodings[args[0]] == nil {
		ts.Fatalf("usage: encode utf-8|utf-16 FROM TO")
	}
	encoded, err := windowsEncodings[args[0]].NewEncoder().String(strings.ReplaceAll(ts.ReadFile(args[1]), "\n", "\r\n"))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(encoded), 0o600))
}

func scriptPad(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: pad FILE SIZE")
	}
	size, err := strconv.Atoi(args[1])
	ts.Check(err)
	padded := strings.Replace(ts.ReadFile(args[0]), "PADDING", strings.Repeat("x", size), 1)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(padded), 0o600))
}
