package buildbot

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
)

// A step that passed, under a name that tells nothing, gets the least careful look.
func TestEveryRecordedFormatReadsFromALogAsFromAFile(t *testing.T) {
	recordings, compared := os.DirFS("../../format/results/testdata"), 0
	err := fs.WalkDir(recordings, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		recording, err := fs.ReadFile(recordings, path)
		for _, before := range []string{"", fake.Compiling(1000)} {
			output := before + strings.TrimSuffix(string(recording), "\n") + "\n"
			file, _ := results.NewReader().Read(strings.NewReader(output))
			want := results.Totals(file.Steps)
			if want.Tests == 0 {
				continue
			}
			compared++
			master := &fakemaster.Master{}
			master.Add(
				"linux",
				&fakemaster.Build{
					Start: time.Now(),
					Steps: []*fakemaster.Step{fake.Shell("run", history.ResultSuccess, output)},
				},
			)
			if runs, err := readFirstBuild(t, master.ServeHTTP); results.Totals(runs) != want || err != nil {
				t.Errorf(
					"%s after %d bytes: %+v, want %+v; error %v",
					path,
					len(before),
					results.Totals(runs),
					want,
					err,
				)
			}
		}
		return err
	})
	if err != nil || compared < 10 {
		t.Errorf("compared %d logs; error %v", compared, err)
	}
}
