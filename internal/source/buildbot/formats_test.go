package buildbot

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/format/results"
	fake "flakeboard/internal/source/buildbot/buildbottest"
)

// A step that passed, under a name that tells nothing, gets the least careful look.
func TestEveryRecordedFormatReadsFromALogAsFromAFile(t *testing.T) {
	recordings, compared := os.DirFS("../results/testdata"), 0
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
			master := &fake.Master{}
			master.Add("linux", &fake.Build{Start: time.Now(), Steps: []*fake.Step{fake.Shell("run", fake.Success, output)}})
			if runs, err := readFirstBuild(t, connect(t, master.ServeHTTP)); results.Totals(runs) != want || err != nil {
				t.Errorf("%s after %d bytes: %+v, want %+v; error %v", path, len(before), results.Totals(runs), want, err)
			}
		}
		return err
	})
	if err != nil || compared < 10 {
		t.Errorf("compared %d logs; error %v", compared, err)
	}
}
