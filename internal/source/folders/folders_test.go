package folders

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/config"
)

// groupsOf writes empty files in this order under a site's results, and groups them.
func groupsOf(t *testing.T, names ...string) (*Source, []*Group) {
	t.Helper()
	// Brackets in the site's own path must not be taken for a glob.
	dir := filepath.Join(t.TempDir(), "site [1]")
	for _, name := range names {
		name = filepath.Join(dir, "results", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	settings := config.Source{Type: config.FilesSource, Inputs: config.Inputs{Paths: []string{filepath.Join(dir, "results", "*")}}}
	files, _, err := Expand(&config.Config{Dir: dir}, settings)
	if err != nil {
		t.Fatal(err)
	}
	source, err := NewSource(settings, func(text string) string { return text })
	if err != nil {
		t.Fatal(err)
	}
	return source, source.Groups(files)
}

func TestEachBuildersNewestBuildComesFirst(t *testing.T) {
	_, groups := groupsOf(t, "a/10/r", "a/11/r", "a/9/r", "a/9.zip", "b/1/r", "b/2/r")
	var got []string
	for _, group := range groups {
		got = append(got, group.number)
	}
	// Within a turn the order goes by the files' times, which may tie.
	turns := []map[string]bool{{got[0]: true, got[1]: true}, {got[2]: true, got[3]: true}, {got[4]: true}}
	want := []map[string]bool{{"11": true, "2": true}, {"10": true, "1": true}, {"9": true}}
	if diff := cmp.Diff(want, turns); diff != "" || len(got) != 5 {
		t.Errorf("the order is %v", got)
	}
}

func TestReadingStopsWithTheContext(t *testing.T) {
	source, groups := groupsOf(t, "a/1/r")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := source.NewReader().Read(ctx, groups[0]); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatCannotBeOpenedIsTriedAgain(t *testing.T) {
	source, groups := groupsOf(t, "a/1/r")
	if err := os.Remove(groups[0].files[0].Path); err != nil {
		t.Fatal(err)
	}
	reading, err := source.NewReader().Read(t.Context(), groups[0])
	if err != nil {
		t.Fatal(err)
	}
	changes := source.NewLedger(map[string]string{}).Enter(reading)
	if len(changes.Omissions) != 1 || changes.Omissions[0].Harmless || changes.Omissions[0].Subject != "results/a/1/r" {
		t.Errorf("omissions: %+v", changes.Omissions)
	}
	if changed, _ := source.NewLedger(changes.Marks).Changed(groups[0]); !changed {
		t.Error("the file counts as read")
	}
}
