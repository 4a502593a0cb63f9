package main

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
)

func (b *bench) litLogs(dir string) {
	files := filesSite(dir, 100_000, 100, "lit.log", litLog)
	ours, baseline := b.collectBeside(dir, "count-lines", files)
	atMost("CPU, against counting lines", "%.1f×", ratio(ours.CPU, baseline.CPU), 8)
	atLeast("cores busy (needs an idle machine)", "%.2f", ratio(ours.CPU, ours.Wall), 1.5)

	const what = "files opened with nothing new"
	if opens, counted := countOpens(files, func() { b.flakeboard(dir, "collect") }); counted {
		atMost(what, "%.0f", float64(opens), 0)
	} else {
		notMeasured(what, "it takes Linux's inotify")
	}
}

func (b *bench) junitFiles(dir string) {
	ours, baseline := b.collectBeside(dir, "tokenise-xml", filesSite(dir, 20_000, 100, "junit.xml", junitReport))
	atLeast("speed, against encoding/xml's RawToken", "%.1f×", ratio(baseline.CPU, ours.CPU), 3)

	_, binary := b.buildRelease(firstRelease)
	released := b.fastest(dir, []string{binary, "collect"}, storeFile)
	note("collect by %s: %v", firstRelease, released)
	atMost("CPU, against "+firstRelease+"'s", "%.2f×", ratio(ours.CPU, released.CPU), 1)
}

func (b *bench) manyPrograms(dir string) {
	var usages []usage
	for _, programs := range []int{2000, 20_000} {
		site := filepath.Join(dir, strconv.Itoa(programs))
		filesSite(site, programs, 1, "gtest.log", failingPrograms)
		usages = append(usages, b.fastest(site, []string{b.binary, "collect"}, storeFile))
		note("%d programs: %v", programs, usages[len(usages)-1])
		b.expectBuilds(site, 1)
	}
	linear("10× programs", usages[0], usages[1])
}

// collectBeside measures a collection from nothing, and a helper on the same files.
func (b *bench) collectBeside(dir, helper string, files []string) (ours, baseline usage) {
	baseline = b.fastest(dir, append([]string{b.self, helper}, files...))
	ours = b.fastest(dir, []string{b.binary, "collect"}, storeFile)
	note("%d files, %.0f MB", len(files), sizeOf(dir, resultsFolder)/megabyte)
	note("collect: %v", ours)
	note("%s: %v", helper, baseline)
	b.expectBuilds(dir, len(files))
	return ours, baseline
}

func countLines(files []string) {
	countIn(files, func(file io.Reader) (lines int) {
		scanner := bufio.NewScanner(file)
		scanner.Buffer(make([]byte, 64<<10), mebibyte)
		for scanner.Scan() {
			lines++
		}
		return must(lines, scanner.Err())
	})
}

func tokeniseXML(files []string) {
	countIn(files, func(file io.Reader) (tokens int) {
		for decoder := xml.NewDecoder(bufio.NewReaderSize(file, 64<<10)); ; tokens++ {
			_, err := decoder.RawToken()
			if errors.Is(err, io.EOF) {
				return tokens
			}
			check(err)
		}
	})
}

func countIn(files []string, count func(io.Reader) int) {
	for _, name := range files {
		file := must(os.Open(name))
		fmt.Println(count(file), name)
		check(file.Close())
	}
}
