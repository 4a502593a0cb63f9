//go:build unix

package store_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/store"
)

// nobody is a user other than root, whom permissions do not stop.
const nobody = 65534

// growingLater writes 8 MB, which is more than SQLite keeps in memory, and calls halfway after half of it.
func growingLater(halfway func() error) store.Later {
	const grow = `; CREATE TABLE IF NOT EXISTS ballast (value);
		WITH n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 4000)
		INSERT INTO ballast (value) SELECT randomblob(1000) FROM n`
	return store.Today().Then(firstStep+grow, halfway).Then(lastStep+grow, nil)
}

// TestChildProcess is the process that child starts.
func TestChildProcess(t *testing.T) {
	path, job := os.Getenv("CHILD_STORE"), os.Getenv("CHILD_JOB")
	if path == "" {
		t.Skip("other tests run this in a process of its own")
	}
	f := &fixture{t: t, path: path}
	if limit, err := strconv.ParseUint(os.Getenv("CHILD_MAX_FILE"), 10, 64); err == nil {
		f.check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit}))
	}
	if os.Getenv("CHILD_NOT_ROOT") != "" && os.Getuid() == 0 {
		f.check(syscall.Setuid(nobody))
	}
	later := growingLater(func() error {
		if os.Getenv("CHILD_DIES") != "" {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			time.Sleep(time.Minute)
		}
		return nil
	})
	if job == "read" {
		f.wantRead(later, 2, "key-a 1 2", "key-b 1 2")
	} else {
		f.check(f.migrate(later))
	}
}

// child is a process that does a job on the store: "read" or "migrate".
func (f *fixture) child(job string, environment ...string) *exec.Cmd {
	command := exec.CommandContext(f.t.Context(), os.Args[0], "-test.run=^TestChildProcess$")
	command.Env = append(command.Environ(), "CHILD_STORE="+f.path, "CHILD_JOB="+job)
	command.Env = append(command.Env, environment...)
	return command
}

func (f *fixture) wantChildToFail(command *exec.Cmd, message string) {
	f.t.Helper()
	if out, err := command.CombinedOutput(); !strings.Contains(fmt.Sprint(err, string(out)), message) {
		f.t.Errorf("got %v, want %q\n%s", err, message, out)
	}
}

func TestAKillDuringAStepLeavesTheOldFile(t *testing.T) {
	f := newOldStore(t)
	before := f.folder()
	temporary := t.TempDir()
	f.wantChildToFail(f.child("read", "CHILD_DIES=1", "TMPDIR="+temporary), "killed")
	f.wantFolder(before)
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("a killed reader left %v", left)
	}

	f.wantChildToFail(f.child("migrate", "CHILD_DIES=1"), "killed")
	name := filepath.Base(f.path)
	if after := f.folder(); after[name] != before[name] || after[name+"-new"] == "" {
		t.Fatal("want the old file, and half a copy beside it")
	}
	f.check(f.migrate(twoFormatsLater()))
	f.wantRead(twoFormatsLater(), 2, "key-a 1 2", "key-b 1 2")
	if len(f.folder()) != len(before) {
		t.Error("the killed run's copy is still there")
	}
}

func TestAKillAtAnyMomentLosesNothing(t *testing.T) {
	testenv.Slow(t)
	start := time.Now()
	timed := newOldStore(t)
	timed.check(timed.child("migrate").Run())
	whole := time.Since(start)

	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		f := newOldStore(t)
		f.leaveLog()
		command := f.child("migrate")
		f.check(command.Start())
		time.Sleep(time.Duration(random.Int64N(int64(whole))))
		_ = command.Process.Kill() // It may just have ended.
		_ = command.Wait()
		f.check(f.migrate(twoFormatsLater()))
		f.wantRead(twoFormatsLater(), 3, "key-a 1 2", "key-b 1 2", "key-c 1 2")
	}
}

func TestAFullDiskLeavesTheOldFile(t *testing.T) {
	f := newOldStore(t)
	before := f.folder()
	// The disk fills while the file is copied, during a step, and at the commit.
	for _, bytes := range []int{8 << 10, 3 << 20, 7500 << 10} {
		f.wantChildToFail(f.child("migrate", fmt.Sprint("CHILD_MAX_FILE=", bytes)), "disk may be full")
		f.wantFolder(before)
	}
	f.wantChildToFail(f.child("read", "CHILD_MAX_FILE=8192"), "TMPDIR")
	f.wantFolder(before)
}

func TestAReadOnlyStoreIsReadButNotReplaced(t *testing.T) {
	f := newOldStore(t)
	before := f.folder()
	folder := filepath.Dir(f.path)
	f.check(os.Chmod(filepath.Dir(folder), 0o755))
	f.check(os.Chmod(f.path, 0o444))
	f.check(os.Chmod(f.path+".lock", 0o666))
	f.check(os.Chmod(folder, 0o555))
	if out, err := f.child("read", "CHILD_NOT_ROOT=1").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	f.check(os.Chmod(folder, 0o777))
	f.wantChildToFail(f.child("migrate", "CHILD_NOT_ROOT=1"), "permission denied")
	f.wantFolder(before)
}

func TestAMigratedStoreKeepsItsLinkPermissionsAndOwner(t *testing.T) {
	target, link := newOldStore(t), newFixture(t)
	link.check(os.Symlink(target.path, link.path))
	target.check(os.Chmod(target.path, 0o660))
	owner := os.Getuid()
	if owner == 0 {
		owner = nobody
		target.check(os.Chown(target.path, nobody, nobody))
	}
	link.check(link.migrate(twoFormatsLater()))

	_, err := store.Open(target.path, store.Filter{})
	wantError(t, err, "a newer flakeboard")
	_, err = os.Readlink(link.path)
	link.check(err)
	info, err := os.Stat(target.path)
	target.check(err)
	if uid := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != 0o660 || uid != owner {
		t.Errorf("the store has the mode %v and the owner %d", info.Mode(), uid)
	}
}
