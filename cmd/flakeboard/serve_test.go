package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/dev/testenv"
)

// start runs flakeboard in the background, with both its streams going to the named file.
func (s *testSite) start(log string, args ...string) *exec.Cmd {
	s.t.Helper()
	file, err := os.Create(s.path(log))
	if err != nil {
		s.t.Fatal(err)
	}
	defer file.Close()
	command := s.command(args...)
	command.Stdout, command.Stderr = file, file
	if err := command.Start(); err != nil {
		s.t.Fatal(err)
	}
	return command
}

// eventually waits until some text holds want.
func eventually(t *testing.T, want string, text func() string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(text(), want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%q never came; got:\n%s", want, text())
		}
	}
}

// fetchPage returns the status line and the body. An empty host is that of the address.
func fetchPage(t *testing.T, address, host string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.Status + "\n" + string(body)
}

func TestServeFollowsEditsAndOutlivesMistakes(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const source = "\n[[source]]\ntype = 'files'\npaths = ['results']\n"
	const report = `<testsuite name="s"><testcase name="a"/></testsuite>`
	site := newTestSite(t, "title = 'First title'"+source)
	site.write("results/linux/1/junit.xml", report)
	site.want(1, "serve", "--port", "0")
	site.want(0, "collect")

	server := site.start("log", "serve", "--port", "0")
	log := func() string { return site.read("log") }
	eventually(t, "Ctrl-C stops it", log)
	address := regexp.MustCompile(`http://127\.0\.0\.1:(\d+)/`).FindStringSubmatch(log())
	page := func(path string) func() string {
		return func() string { return fetchPage(t, address[0]+path, "") }
	}
	eventually(t, "First title", page(""))
	if got := site.want(1, "serve", "--port", address[1]); !strings.Contains(got.stderr, "another --port") {
		t.Errorf("a port in use gave %q", got.stderr)
	}

	for path, file := range map[string]string{"weeks": "weeks/index.html", "trends": "trends.html"} {
		if got := page(path)(); got != "200 OK\n"+site.read("public/"+file) {
			t.Errorf("%s gave %.100s", path, got)
		}
	}
	for _, path := range []string{"absent.html", "assets", ".flakeboard-files", "%2e%2e/site.toml"} {
		if got := page(path)(); got != "404 Not Found\n"+site.read("public/404.html") {
			t.Errorf("%s gave %.100s", path, got)
		}
	}
	if got := fetchPage(t, address[0], "other.example.org"); !strings.HasPrefix(got, "403") {
		t.Errorf("another host's name gave %.100s", got)
	}

	site.write("site.toml", "titel = 'Second title'"+source)
	eventually(t, "site.toml:1:", log)
	eventually(t, "First title", page(""))
	site.write("site.toml", "title = 'Second title'"+source)
	eventually(t, "Second title", page(""))

	site.write("content/about.md", "# About\n\nWritten words.\n")
	eventually(t, "Written words.", page("about.html"))
	site.write("themes/default/assets/custom.css", "p { color: teal }")
	eventually(t, "teal", page("assets/custom.css"))
	site.write("results/newcomer/1/junit.xml", report)
	site.want(0, "collect")
	eventually(t, "newcomer", page("builders/index.html"))

	if err := server.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := server.Wait(); err != nil {
		t.Errorf("Ctrl-C gave %v\n%s", err, log())
	}
}
