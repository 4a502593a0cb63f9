package main

import (
	"os"
	"path/filepath"
)

// Both releases are commits of this repository. The first read JUnit fastest, so that row compares with it.
const (
	firstRelease  = "a00e058"
	latestRelease = "4c94408"
)

// buildRelease checks out a release in the kept folder, and returns that checkout and its binary.
func (b *bench) buildRelease(revision string) (source, binary string) {
	dir := filepath.Join(b.kept, "release-"+revision)
	source, binary = filepath.Join(dir, "source"), filepath.Join(dir, "flakeboard.exe")
	if isThere(binary) {
		return source, binary
	}
	check(os.RemoveAll(source))
	output("", "git", "clone", "--quiet", "--no-checkout", ".", source)
	output(source, "git", "checkout", "--quiet", revision)
	// make copies the chart runtime into the theme, and with it each chart costs more.
	if runtime := "themes/default/assets/echarts"; isThere(runtime) {
		check(os.CopyFS(filepath.Join(source, runtime), os.DirFS(runtime)))
	}
	output(source, "go", "build", "-o", binary, "./cmd/flakeboard")
	return source, binary
}
