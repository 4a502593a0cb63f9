package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const allureVersion = "3.18.0"

func (b *bench) againstAllure(dir string) error {
	files, err := filesSite(dir, 2000, 10, "junit.xml", junitReport)
	if err != nil {
		return err
	}
	ours, err := b.fastest(dir, []string{b.binary, "build"}, storeFile, siteFolder)
	if err != nil {
		return err
	}
	if err := b.expectBuilds(dir, len(files)); err != nil {
		return err
	}
	size, err := sizeOf(filepath.Join(dir, siteFolder))
	if err != nil {
		return err
	}
	note("build: %v", ours)
	atMost("site", "%.1f MB", size/megabyte, 5)

	const what = "Allure's CPU, against ours"
	allure, err := b.installAllure()
	if err != nil {
		notMeasured(what, err.Error())
		return nil
	}
	theirs, err := b.runAllure(allure, dir, files)
	if err == nil {
		atLeast(what, "%.0f×", ratio(theirs.CPU, ours.CPU), 100)
	}
	return err
}

func (b *bench) installAllure() (program string, err error) {
	prefix := filepath.Join(b.kept, "allure-"+allureVersion)
	program = filepath.Join(prefix, "node_modules", ".bin", "allure")
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	install := exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "allure@"+allureVersion)
	install.Stderr = os.Stderr
	if err := install.Run(); err != nil {
		return "", fmt.Errorf("npm could not install Allure: %w", err)
	}
	return program, nil
}

// runAllure takes Allure's cheapest way to a report with history: the older
// runs only add to its history file, and the newest alone is made into a report.
func (b *bench) runAllure(allure, dir string, files []string) (total usage, err error) {
	const history, report = "allure-history.jsonl", "allure-report"
	if err := writeFile(filepath.Join(dir, "allurerc.json"), `{"historyPath": "`+history+`"}`); err != nil {
		return total, err
	}
	for i, file := range files {
		args := []string{allure, "history", filepath.Dir(file), "--history-path", history}
		if i == len(files)-1 {
			args = []string{allure, "generate", filepath.Dir(file), "--output", report}
		}
		u, err := b.run(dir, args)
		if err != nil {
			return total, err
		}
		total = usage{CPU: total.CPU + u.CPU, Wall: total.Wall + u.Wall, Memory: max(total.Memory, u.Memory)}
	}
	size, err := sizeOf(filepath.Join(dir, report))
	note("Allure %s: %v, a report of %.0f MB", allureVersion, total, size/megabyte)
	return total, err
}
