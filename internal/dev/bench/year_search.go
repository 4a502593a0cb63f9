package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/chromedp"
)

// litFailure matches a result line, the test's name, and its output.
var litFailure = regexp.MustCompile(`(?ms)^(FAIL: ([^\n]*) \(\d+ of \d+\))\n(.*?)^\*{20}$`)

// searchBytes counts the bytes of index that a browser with an empty cache loads for its first answer.
func searchBytes(dir string) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		notMeasured("index loaded by a search", "it takes chromium")
		return
	}
	failure := litFailure.FindStringSubmatch(string(must(os.ReadFile(filepath.Join(dir, freshLog)))))
	if failure == nil {
		check(fmt.Errorf("%s has no failure to search for", freshLog))
	}
	var loaded atomic.Int64
	files := http.FileServer(http.Dir(filepath.Join(dir, siteFolder)))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if strings.HasPrefix(r.URL.Path, "/data/") {
			w = countingWriter{w, &loaded}
		}
		files.ServeHTTP(w, r)
	}))
	defer site.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.NoSandbox)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	defer closeBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	for _, query := range []struct{ what, text string }{
		{"a word", strings.Fields(failure[2])[0]}, {"a result line", failure[1]}, {"a whole output", failure[3]},
	} {
		page := site.URL + "/search.html?q=" + url.QueryEscape(query.text)
		check(chromedp.Do(ctx, chromedp.Navigate(page), chromedp.WaitReady("#results li")))
		atMost("index loaded for "+query.what, "%.2f MB", float64(loaded.Swap(0))/megabyte, 2)
	}
}
