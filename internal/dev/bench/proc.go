package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// process reads /proc for a process that the benchmark started.
type process int

func (p process) read(name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, name))
	return string(content)
}

// cpu is the time that its threads have run.
func (p process) cpu() (total time.Duration) {
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", p))
	for _, thread := range threads {
		var ran time.Duration
		_, _ = fmt.Sscan(p.read(filepath.Join("task", thread.Name(), "schedstat")), &ran)
		total += ran
	}
	return total
}

// megabytes returns a figure of its status, such as VmRSS.
func (p process) megabytes(name string) float64 {
	_, rest, _ := strings.Cut(p.read("status"), name+":")
	var kilobytes float64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes * 1024 / 1e6
}

// hadChildren reports whether it has waited for any: each adds to its children's page faults.
func (p process) hadChildren() bool {
	const childFaultsField = 8 // counted from after the name
	_, rest, _ := strings.Cut(p.read("stat"), ") ")
	fields := strings.Fields(rest)
	if len(fields) <= childFaultsField {
		return true
	}
	faults, err := strconv.Atoi(fields[childFaultsField])
	return err != nil || faults > 0
}
