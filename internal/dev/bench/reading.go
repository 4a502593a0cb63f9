package main

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

func (b *bench) litLogs(dir string) error {
	files, err := filesSite(dir, 100_000, 100, "lit.log", litLog)
	if err != nil {
		return err
	}
	ours, baseline, err := b.collectBeside(dir, "count-lines", files)
	if err != nil {
		return err
	}
	atMost("CPU, against counting lines", "%.1f×", ratio(ours.CPU, baseline.CPU), 10)
	atLeast("cores busy (needs an idle machine)", "%.2f", ratio(ours.CPU, ours.Wall), 1.5)

	opens, err := countOpens(files, func() error {
		_, err := b.flakeboard(dir, "collect")
		return err
	})
	const what = "files opened with nothing new"
	if errors.Is(err, errors.ErrUnsupported) {
		notMeasured(what, "it takes Linux's inotify")
		return nil
	} else if err == nil {
		atMost(what, "%.0f", float64(opens), 0)
	}
	return err
}

func (b *bench) junitFiles(dir string) error {
	files, err := filesSite(dir, 20_000, 100, "junit.xml", junitReport)
	if err != nil {
		return err
	}
	ours, baseline, err := b.collectBeside(dir, "tokenise-xml", files)
	if err == nil {
		atLeast("speed, against encoding/xml's RawToken", "%.1f×", ratio(baseline.CPU, ours.CPU), 3)
	}
	return err
}

// collectBeside measures a collection from nothing, and a helper on the same files.
func (b *bench) collectBeside(dir, helper string, files []string) (ours, baseline usage, err error) {
	size, err := sizeOf(filepath.Join(dir, resultsFolder))
	if err != nil {
		return ours, baseline, err
	}
	if baseline, err = b.fastest(dir, append([]string{b.self, helper}, files...)); err != nil {
		return ours, baseline, err
	}
	if ours, err = b.fastest(dir, []string{b.binary, "collect"}, storeFile); err != nil {
		return ours, baseline, err
	}
	note("%d files, %.0f MB", len(files), size/megabyte)
	note("collect: %v", ours)
	note("%s: %v", helper, baseline)
	return ours, baseline, b.expectBuilds(dir, len(files))
}

// expectBuilds guards against a collection that was quick because it read nothing.
func (b *bench) expectBuilds(dir string, want int) error {
	table, err := b.export(dir, "builds")
	if got := bytes.Count(table, []byte("\n")) - 1; err == nil && got != want {
		return fmt.Errorf("%d builds were collected, not %d", got, want)
	}
	return err
}

func countLines(files []string) error {
	return countIn(files, func(file io.Reader) (lines int, err error) {
		scanner := bufio.NewScanner(file)
		scanner.Buffer(make([]byte, 64<<10), mebibyte)
		for scanner.Scan() {
			lines++
		}
		return lines, scanner.Err()
	})
}

func tokeniseXML(files []string) error {
	return countIn(files, func(file io.Reader) (tokens int, err error) {
		for decoder := xml.NewDecoder(bufio.NewReaderSize(file, 64<<10)); ; tokens++ {
			if _, err := decoder.RawToken(); errors.Is(err, io.EOF) {
				return tokens, nil
			} else if err != nil {
				return tokens, err
			}
		}
	})
}

func countIn(files []string, count func(io.Reader) (int, error)) error {
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		n, err := count(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		fmt.Println(n, name)
	}
	return nil
}
