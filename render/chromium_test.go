package render

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"flakeboard/internal/dev/testenv"
)

// startChromium returns the context of a browser that lasts as long as the test.
func startChromium(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Chromium(t)), chromedp.NoSandbox)
	allocator, stopAllocator := chromedp.NewExecAllocator(t.Context(), options...)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(func() { stop(); stopAllocator() })
	must(t, chromedp.Do(browser))
	return browser
}

// tab shows the pages under one root. It fails its test for any error on the console, and any request outside that root.
type tab struct {
	t    *testing.T
	ctx  context.Context
	root string

	mutex            sync.Mutex
	requests, errors []string
}

func openTab(browser context.Context, t *testing.T, root string) *tab {
	t.Helper()
	ctx, stop := chromedp.NewContext(browser)
	tab := &tab{t: t, ctx: ctx, root: root}
	must(t, chromedp.Listen(ctx, tab.note))
	t.Cleanup(func() {
		stop()
		for _, message := range tab.take(&tab.errors) {
			t.Error(message)
		}
	})
	tab.do(chromedp.EmulateViewport(1280, 900))
	return tab
}

func (b *tab) note(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		address := event.Request.URL
		if b.requests = append(b.requests, address); !strings.HasPrefix(address, b.root) && !strings.HasPrefix(address, "data:") {
			b.errors = append(b.errors, "request outside the site: "+address)
		}
	case *runtime.EventExceptionThrown:
		b.errors = append(b.errors, fmt.Sprintf("exception: %s %+v", event.ExceptionDetails.Text, event.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		b.errors = append(b.errors, fmt.Sprintf("console.%s: %s", event.Type, event.Args[0].Value))
	case *log.EventEntryAdded:
		if level := string(event.Entry.Level); level == "error" || level == "warning" {
			b.errors = append(b.errors, event.Entry.URL+": "+event.Entry.Text)
		}
	}
}

// take empties the list of requests or of errors, and returns what it held.
func (b *tab) take(list *[]string) []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	taken := *list
	*list = nil
	return taken
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) open(page string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.root + page))
}

// text evaluates a script, waits for it if it is a promise, and returns its value as a string.
func (b *tab) text(script string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("Promise.resolve("+script+").then(String)", chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

// await waits until a script is true. It asks from outside the page, whose policy forbids eval, and which may be replaced meanwhile.
func (b *tab) await(script string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+script+")")); err == nil && holds {
			return
		}
	}
	b.t.Fatalf("on %s it never held that %s", b.text("location.href"), script)
}

// patience is only ever used up by a test that fails.
const patience = time.Minute

func (b *tab) emulate(media, scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	must(b.t, err)
}
