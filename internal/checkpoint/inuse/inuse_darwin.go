package inuse

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"time"
)

// Writers takes real paths. It asks lsof, which comes with macOS.
func Writers(ctx context.Context, paths []string) map[string]string {
	const batch, patience = 2000, time.Minute // A command line holds about 1 MB.
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	writers := map[string]string{}
	for some := range slices.Chunk(paths, batch) {
		lsof := exec.CommandContext(ctx, "/usr/sbin/lsof", append([]string{"-w", "+c", "0", "-F", "pcfan0", "--"}, some...)...)
		lsof.Env = append(os.Environ(), "LC_ALL=en_US.UTF-8") // Otherwise it escapes letters outside ASCII.
		output, _ := lsof.Output()                            // It fails whenever one of the files is not open.
		readLsof(string(output), writers)
	}
	return writers
}
