package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const rowsPerBuild = 100

func (b *bench) newNames(dir string) {
	const rows = 400_000
	commands := [][]string{{"collect"}, {"render"}, {"export", "results"}}
	var usages [2][]usage
	for i, size := range []int{rows, 10 * rows} {
		site := filepath.Join(dir, strconv.Itoa(size))
		writeConfig(site, "type = 'files'\npaths = ['history.csv']")
		writeNewNames(filepath.Join(site, "history.csv"), size/rowsPerBuild)
		for _, command := range commands {
			u := b.flakeboard(site, command...)
			note("%d rows, %s: %v", size, command[0], u)
			usages[i] = append(usages[i], u)
		}
		b.expectBuilds(site, size/rowsPerBuild)
	}
	if u := b.fastest(filepath.Join(dir, strconv.Itoa(rows)), []string{b.binary, "build"}, storeFile, siteFolder); u.Memory > 0 {
		atMost("400,000 rows: build, memory", "%.0f MiB", float64(u.Memory)/mebibyte, 300)
	}
	for i, command := range commands {
		what, before, after := strings.Join(command, " "), usages[0][i], usages[1][i]
		linear("10× rows: "+what, before, after)
		if before.Memory > 0 {
			atMost("400,000 rows: "+what+", memory", "%.0f MiB", float64(before.Memory)/mebibyte, 300)
		}
	}
}

// writeNewNames spreads the builds over 300 days. A few tests keep their names, as they do beside generated ones.
func writeNewNames(path string, builds int) {
	const steadyTests, builders, failureRate = 5, 4, 0.005
	file := must(os.Create(path))
	out := bufio.NewWriter(file)
	random := rand.New(rand.NewPCG(1, 0))
	first, step := time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC), 300*24*time.Hour/time.Duration(builds)
	fmt.Fprintln(out, "test,builder,build,time,status,output")
	for build := range builds {
		start := first.Add(time.Duration(build) * step).Format(time.RFC3339)
		for test := range rowsPerBuild {
			name, result := fmt.Sprint("suite.case_", test), "pass,"
			if test >= steadyTests {
				name += fmt.Sprintf("[run%d]", build)
			}
			if random.Float64() < failureRate {
				result = "fail,expected 1 but got 2"
			}
			fmt.Fprintf(out, "%s,linux-%d,%d,%s,%s\n", name, build%builders, build, start, result)
		}
	}
	check(out.Flush())
	check(file.Close())
}
