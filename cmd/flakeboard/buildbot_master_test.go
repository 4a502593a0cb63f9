package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"flakeboard/internal/dev/testenv"
)

const (
	masterUser, masterPassword = "user1", "correct-horse-battery"
	// workerSecret has no shape that masking would know.
	workerSecret = "plum-orchard-in-winter"
	// steadyTests make the logs long enough for their ends to be read first.
	steadyTests = 270
)

// realMaster is an unmodified Buildbot on loopback, set up by testdata/buildbot.txtar.
type realMaster struct {
	t      *testing.T
	url    string
	files  *testSite
	client *http.Client
}

func startMaster(t *testing.T) *realMaster {
	t.Helper()
	program := testenv.Buildbot(t)
	lit, _ := json.Marshal(testenv.Lit(t))
	t.Setenv("FLAKEBOARD_LOGIN", masterUser+":"+masterPassword)
	port := freePort(t)
	jar, _ := cookiejar.New(nil)
	m := &realMaster{t: t, url: "http://127.0.0.1:" + port + "/", files: newTestSite(t, ""), client: &http.Client{Jar: jar}}
	m.writeFiles()

	buildbot := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), program, append(args, m.files.path("master"))...)
		command.Env = append(os.Environ(), "PYTHONPATH="+m.files.path("python"), "PORT="+port, "LIT="+string(lit), "DEPLOY_WORD="+workerSecret)
		return command
	}
	if output, err := buildbot("create-master", "-q").CombinedOutput(); err != nil {
		t.Fatalf("create-master: %v\n%s", err, output)
	}
	master := buildbot("start", "--nodaemon")
	if err := master.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = master.Wait() }) // The test's context has killed it.
	m.await("the builders", func() bool {
		m.request(http.MethodGet, "auth/login", "")
		return strings.Contains(m.request(http.MethodGet, "api/v2/schedulers", ""), `"once"`)
	})
	return m
}

func (m *realMaster) writeFiles() {
	archive, err := txtar.ParseFile("testdata/buildbot.txtar")
	if err != nil {
		m.t.Fatal(err)
	}
	for _, file := range archive.Files {
		m.files.write(file.Name, string(file.Data))
	}
	for n := range steadyTests {
		m.files.write(fmt.Sprintf("suite/steady/%03d.test", n), "RUN: :\n")
	}
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// request returns the reply's body, or nothing if the master is not there.
func (m *realMaster) request(method, path, body string) string {
	request, err := http.NewRequestWithContext(m.t.Context(), method, m.url+path, strings.NewReader(body))
	if err != nil {
		m.t.Fatal(err)
	}
	request.SetBasicAuth(masterUser, masterPassword)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	response, err := m.client.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return string(reply)
}

func (m *realMaster) commit(revision string) {
	change := url.Values{"revision": {revision}, "branch": {"main"}, "author": {"user1"}, "comments": {"A change"}, "repository": {"demo"}}
	change.Set("files", `["src/`+revision+`.c"]`)
	m.request(http.MethodPost, "change_hook/base?"+change.Encode(), "")
}

func (m *realMaster) control(path, method string) {
	m.request(http.MethodPost, "api/v2/"+path, fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": {}}`, method))
}

// builds returns the ids of the finished builds, or of the running ones.
func (m *realMaster) builds(complete bool) []struct{ BuildID int } {
	var reply struct{ Builds []struct{ BuildID int } }
	_ = json.Unmarshal([]byte(m.request(http.MethodGet, fmt.Sprint("api/v2/builds?complete=", complete), "")), &reply)
	return reply.Builds
}

func (m *realMaster) awaitBuilds(finished int) {
	m.t.Helper()
	m.await(fmt.Sprint(finished, " builds"), func() bool { return len(m.builds(true)) >= finished })
}

func (m *realMaster) await(what string, done func() bool) {
	m.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(300 * time.Millisecond) {
		if time.Now().After(deadline) {
			log := m.files.read("master/twistd.log")
			m.t.Fatalf("gave up waiting for %s; the master's log ends:\n%s", what, log[max(0, len(log)-4000):])
		}
	}
}
