package main

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"flakeboard/internal/dev/testenv"
)

func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), args[0], args[1:]...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func TestTheArchiveForThisMachineBuildsASite(t *testing.T) {
	testenv.Slow(t)
	t.Chdir("../../..")
	if _, err := os.Stat(filepath.Join(chartRuntime, "echarts.min.js")); err != nil {
		testenv.Missing(t, "the chart runtime, from `make runtime`")
	}
	output := t.TempDir()
	if err := release("v1.2.3", output, []string{runtime.GOOS + "/" + runtime.GOARCH}); err != nil {
		t.Fatal(err)
	}
	name := "flakeboard_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	run(t, output, testenv.Program(t, "sha256sum"), "--check", "SHA256SUMS")
	run(t, output, testenv.Program(t, "tar"), "-xzf", name+".tar.gz")
	unpacked := filepath.Join(output, name)
	run(t, unpacked, "bash", "-n", "completions/flakeboard.bash")

	binary, site := filepath.Join(unpacked, "flakeboard"), t.TempDir()
	if got := run(t, site, binary, "--version"); got != "flakeboard v1.2.3\n" {
		t.Errorf("the version is %q", got)
	}
	run(t, site, binary, "init")
	run(t, site, binary, "build")
	if run(t, site, "find", "public", "-name", "echarts*.js") == "" {
		t.Error("the site has no chart runtime")
	}

	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		t.Fatal(err)
	}
	notices := run(t, unpacked, "cat", "NOTICES.txt")
	works := []string{"Go: LICENSE", "Apache ECharts: NOTICE"}
	for _, module := range info.Deps {
		works = append(works, module.Path+" "+module.Version)
	}
	for _, work := range works {
		if !strings.Contains(notices, "==== "+work) {
			t.Errorf("there is no notice for %s", work)
		}
	}
}

func TestAZipHoldsItsFilesInOneFolder(t *testing.T) {
	data, err := zipArchive(inFolder("top", map[string][]byte{"docs/a.md": []byte("text"), "program": nil}, "program"))
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(archive, "top/docs/a.md"); string(got) != "text" {
		t.Errorf("got %q, %v", got, err)
	}
}
