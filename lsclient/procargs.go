package lsclient

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// parseProcargs reads macOS's kern.procargs2: the number of arguments, the
// executable, padding, the arguments and the environment, each ending in NUL.
func parseProcargs(procargs []byte) Launch {
	var count uint32
	if len(procargs) >= 4 {
		count = binary.LittleEndian.Uint32(procargs)
		procargs = procargs[4:]
	}
	executable, rest, _ := bytes.Cut(procargs, []byte{0})
	words := strings.Split(string(bytes.TrimLeft(rest, "\x00")), "\x00")
	args := make([]string, min(int(count), len(words)))
	for i := range args {
		args[i] = strings.Clone(words[i]) // A substring would keep the environment in memory.
	}
	return Launch{
		Args:       args,
		Executable: func() string { return string(executable) },
		Getenv:     func(name string) string { return lookupVariable(words[len(args):], name) },
	}
}
