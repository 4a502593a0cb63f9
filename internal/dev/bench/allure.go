package main

import (
	"os"
	"path/filepath"
)

const allureVersion = "3.18.0"

func (b *bench) againstAllure(dir string) {
	files := filesSite(dir, 2000, 10, "junit.xml", junitReport)
	ours := b.fastest(dir, []string{b.binary, "build"}, storeFile, siteFolder)
	b.expectBuilds(dir, len(files))
	note("build: %v", ours)
	atMost("site", "%.1f MB", sizeOf(dir, siteFolder)/megabyte, 5)

	const what = "Allure's CPU, against ours"
	prefix := filepath.Join(b.kept, "allure-"+allureVersion)
	allure := filepath.Join(prefix, "node_modules", ".bin", "allure")
	if _, err := os.Stat(allure); err != nil {
		if err := try(func() { installAllure(prefix) }); err != nil {
			notMeasured(what, "npm could not install Allure: "+err.Error())
			return
		}
	}
	atLeast(what, "%.0f×", ratio(b.runAllure(allure, dir, files).CPU, ours.CPU), 100)
}

func installAllure(prefix string) {
	output("", "npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund",
		"--loglevel=error", "allure@"+allureVersion)
}

// runAllure takes Allure's cheapest way to a report with history: the older
// runs only add to its history file, and the newest alone is made into a report.
func (b *bench) runAllure(allure, dir string, files []string) (total usage) {
	const history, report = "allure-history.jsonl", "allure-report"
	writeFile(filepath.Join(dir, "allurerc.json"), `{"historyPath": "`+history+`"}`)
	for i, file := range files {
		args := []string{allure, "history", filepath.Dir(file), "--history-path", history}
		if i == len(files)-1 {
			args = []string{allure, "generate", filepath.Dir(file), "--output", report}
		}
		u := b.run(dir, args)
		total = usage{CPU: total.CPU + u.CPU, Wall: total.Wall + u.Wall, Memory: max(total.Memory, u.Memory)}
	}
	note("Allure %s: %v, a report of %.0f MB", allureVersion, total, sizeOf(dir, report)/megabyte)
	return total
}
