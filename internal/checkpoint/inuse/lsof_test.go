//go:build !windows

package inuse

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLsofNamesWritersAndNoReaders(t *testing.T) {
	output := "p41|cnode|\nf17|au|n/app/dev.db|\nf18|ar|n/app/main.js|\np52|cCode Helper|\nftxt|n/app/tool|\nf1|aw|n/app/a b.log|\n"
	got := map[string]string{}
	readLsof(strings.ReplaceAll(output, "|", "\x00"), got)
	if diff := cmp.Diff(map[string]string{"/app/dev.db": "node (pid 41)", "/app/a b.log": "Code Helper (pid 52)"}, got); diff != "" {
		t.Error(diff)
	}
}
