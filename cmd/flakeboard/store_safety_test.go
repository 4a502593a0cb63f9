package main

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"flakeboard/internal/dev/testenv"
)

// smallFarm takes long enough to collect that it can be stopped half-way.
const smallFarm = "[[source]]\ntype = 'sample'\nbuilders = 4\ntests = 200\ndays = 28\n"

func (s *testSite) history() string {
	s.t.Helper()
	return s.want(0, "export", "builds").stdout + s.want(0, "export", "failures").stdout
}

// startCollecting returns once the new process has begun to write builds.
func (s *testSite) startCollecting() *exec.Cmd {
	s.t.Helper()
	command := s.start("log", "collect")
	eventually(s.t, "writing", func() string {
		if info, err := os.Stat(s.path("history.db-wal")); err == nil && info.Size() > 200_000 {
			return "writing"
		}
		return s.read("log")
	})
	return command
}

func interruptCollection(site *testSite) {
	command := site.startCollecting()
	if err := command.Process.Signal(os.Interrupt); err != nil {
		site.t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != 1 || !strings.Contains(site.read("log"), "interrupted") {
		site.t.Errorf("got %v\n%s", err, site.read("log"))
	}
}

// fillDisk limits the size of a file, from too small for an empty store to enough for some builds.
func fillDisk(site *testSite) {
	for _, kibibytes := range []int{8, 150, 300} {
		command := exec.CommandContext(site.t.Context(), testenv.Program(site.t, "bash"), "-c", fmt.Sprintf("ulimit -f %d; exec flakeboard collect", kibibytes))
		command.Dir = site.dir
		out, err := command.CombinedOutput()
		if command.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "disk may be full") {
			site.t.Errorf("at %d KiB: %v\n%s", kibibytes, err, out)
		}
	}
}

// collectTwiceAtOnce holds the lock until both runs wait for it, so that they surely overlap.
func collectTwiceAtOnce(site *testSite) {
	lock := flock.New(site.path("history.db.lock"))
	if err := lock.Lock(); err != nil {
		site.t.Fatal(err)
	}
	runs := map[string]*exec.Cmd{"first": site.start("first", "build"), "second": site.start("second", "build")}
	for log := range runs {
		eventually(site.t, "waiting for it", func() string { return site.read(log) })
	}
	if err := lock.Close(); err != nil {
		site.t.Fatal(err)
	}
	for log, command := range runs {
		if err := command.Wait(); err != nil {
			site.t.Errorf("%v\n%s", err, site.read(log))
		}
	}
}

func TestADisturbedCollectionEndsLikeAnUndisturbedOne(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	undisturbed := newTestSite(t, smallFarm)
	undisturbed.want(0, "collect")
	want := undisturbed.history()
	for name, disturb := range map[string]func(*testSite){"Ctrl-C": interruptCollection, "full disk": fillDisk, "two runs": collectTwiceAtOnce} {
		t.Run(name, func(t *testing.T) {
			site := newTestSite(t, smallFarm)
			disturb(site)
			site.want(0, "export", "builds")
			site.want(0, "collect")
			if site.history() != want {
				t.Error("the exports differ from those of an undisturbed run")
			}
		})
	}
}

func TestASmallStoreNeedsLittleFreeSpace(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	unlimited := newTestSite(t, smallFarm)
	unlimited.want(0, "collect")
	kibibytes := len(unlimited.read("history.db")) / 1024 * 3 / 2 // The order of builds varies, and the size with it.
	command := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-c", fmt.Sprintf("ulimit -f %d; exec flakeboard collect", kibibytes))
	command.Dir = newTestSite(t, smallFarm).dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("at %d KiB: %v\n%s", kibibytes, err, out)
	}
}

// afterSQL returns the bytes of a database once a statement has run on it.
func afterSQL(t *testing.T, database, statement string) string {
	t.Helper()
	folder := newTestSite(t, "")
	folder.write("db", database)
	db, err := sql.Open("sqlite", folder.path("db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
	return folder.read("db")
}

func TestABadStoreIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, "[[source]]\ntype = 'sample'\nbuilders = 2\ntests = 50\ndays = 7\n")
	site.want(0, "build")
	good, page := site.read("history.db"), site.read("public/index.html")
	const kept = 8192
	for name, c := range map[string]struct{ store, want string }{
		"text":        {"My notes.\n", "not a flakeboard store"},
		"foreign":     {afterSQL(t, "", "CREATE TABLE builds (name)"), "not a flakeboard store"},
		"newer":       {afterSQL(t, good, "PRAGMA user_version = 1000"), "newer flakeboard"},
		"cut off":     {good[:len(good)/2], "damaged"},
		"overwritten": {good[:kept] + strings.Repeat("x", len(good)-kept), "damaged"},
	} {
		site.write("history.db", c.store)
		for _, args := range [][]string{{"collect"}, {"render"}, {"export", "builds"}} {
			got := site.want(1, args...)
			if !strings.Contains(got.stderr, "history.db") || !strings.Contains(got.stderr, c.want) {
				t.Errorf("%s, %s: got %q, want %q", name, args[0], got.stderr, c.want)
			}
			if site.read("history.db") != c.store || site.read("public/index.html") != page {
				t.Fatalf("%s, %s: the store or the site changed", name, args[0])
			}
		}
	}
}
