package render

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"flakeboard/collect"
	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/source/sample"
)

var sampleFarm = sample.Options{Builders: 6, Tests: 400, Days: 35, Seed: 1}

func sampleSite(t *testing.T) published {
	t.Helper()
	s := &testSite{t: t, dir: t.TempDir()}
	s.write("site.toml", fmt.Sprintf("[[source]]\ntype = 'sample'\nbuilders = %d\ntests = %d\ndays = %d\nseed = %d\n",
		sampleFarm.Builders, sampleFarm.Tests, sampleFarm.Days, sampleFarm.Seed))
	_, err := collect.Run(t.Context(), collect.Options{Config: s.path("site.toml")})
	must(t, err)
	return s.render()
}

func (p published) fileRoot() string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(p.dir), "/") + "/"}).String()
}

// serve publishes the site under a prefix, as a static host would.
func (p published) serve() (root string) {
	const prefix = "/some/prefix/"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file := strings.TrimPrefix(r.URL.Path, prefix)
		if _, ok := p.files[file]; !ok {
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, p.files["404.html"])
			return
		}
		http.ServeContent(w, r, file, firstMonday, strings.NewReader(p.files[file]))
	}))
	p.t.Cleanup(server.Close)
	return server.URL + prefix
}

// everyKind returns the longest page of each kind.
func (p published) everyKind() []string {
	longest := map[string]string{}
	for _, file := range slices.Sorted(maps.Keys(p.files)) {
		if _, rest, ok := strings.Cut(p.files[file], `<body class="`); ok && path.Ext(file) == ".html" {
			if kind, _, _ := strings.Cut(rest, `"`); len(p.files[file]) > len(p.files[longest[kind]]) {
				longest[kind] = file
			}
		}
	}
	return slices.Sorted(maps.Values(longest))
}

func TestInChromium(t *testing.T) {
	testenv.Slow(t)
	sample := sampleSite(t)
	for file, text := range sample.files {
		if kind := path.Ext(file); kind != ".js" && kind != ".csv" && kind != ".json" && kind != ".zst" && !strings.HasPrefix(file, "assets/") && !strings.Contains(strings.ToLower(text), "simulated") {
			t.Errorf("%s does not say that it is simulated", file)
		}
	}
	if _, ok := sample.files[chartRuntime]; !ok {
		testenv.Missing(t, "the chart runtime, which `make` copies into the theme")
	}
	chromium, farm := startChromium(t), newFarm(t, "").render()
	runners := newRunnersFarm(t, "").render()
	for name, root := range map[string]func(published) string{"file": published.fileRoot, "prefix": published.serve} {
		t.Run(name+"/charts", func(t *testing.T) { testCharts(openTab(chromium, t, root(sample)), sample) })
		t.Run(name+"/tables", func(t *testing.T) { testTables(openTab(chromium, t, root(sample))) })
		t.Run(name+"/search", func(t *testing.T) { testSearch(openTab(chromium, t, root(runners))) })
		t.Run(name+"/copy", func(t *testing.T) { testCopy(openTab(chromium, t, root(farm)), farm) })
	}
	t.Run("search, sample", func(t *testing.T) { testSearchForLogs(openTab(chromium, t, sample.fileRoot()), sample) })
	t.Run("search, builds", func(t *testing.T) { testSearchForBuilds(openTab(chromium, t, runners.fileRoot())) })
	t.Run("search, long history", func(t *testing.T) { testSearchInLongHistory(chromium, t) })
	t.Run("search, enter", func(t *testing.T) { testSearchEnter(openTab(chromium, t, runners.fileRoot())) })
	t.Run("search, no output", func(t *testing.T) { testSearchWithoutOutput(chromium, t) })
	t.Run("search, large", func(t *testing.T) { testSearchLoadsLittle(chromium, t) })
	t.Run("filters", func(t *testing.T) { testFilters(chromium, t) })
	t.Run("platform figures", func(t *testing.T) { testPlatformFigures(chromium, t) })
	t.Run("not found", func(t *testing.T) { testNotFound(openTab(chromium, t, farm.serve())) })
	t.Run("policy", func(t *testing.T) { testPolicy(openTab(chromium, t, farm.serve())) })
	t.Run("keyboard", func(t *testing.T) { testKeyboard(openTab(chromium, t, farm.fileRoot())) })
	t.Run("chart keys", func(t *testing.T) { testChartKeys(openTab(chromium, t, farm.fileRoot())) })
	t.Run("chart zoom", func(t *testing.T) { testChartZoom(openTab(chromium, t, farm.fileRoot())) })
	t.Run("stale", func(t *testing.T) { testStaleNotice(openTab(chromium, t, farm.fileRoot())) })
	t.Run("phone", func(t *testing.T) { testPhone(openTab(chromium, t, sample.fileRoot())) })
	t.Run("chart taps", func(t *testing.T) { testChartTaps(openTab(chromium, t, farm.fileRoot())) })
	t.Run("scripts off, narrow", func(t *testing.T) { testWithoutScripts(openTab(chromium, t, sample.fileRoot()), sample) })
	t.Run("print", func(t *testing.T) { testPrint(openTab(chromium, t, sample.fileRoot())) })
	t.Run("accessibility", func(t *testing.T) { testAccessibility(openTab(chromium, t, sample.fileRoot()), sample) })
	t.Run("hostile", func(t *testing.T) { testHostile(chromium, t) })
}

const (
	allUpgraded = `[...document.querySelectorAll(".chart")].every((chart) => chart.querySelector(".live svg path") && chart.querySelector(".live svg text"))`
	allStatic   = `[...document.querySelectorAll(".plot > div > svg")].every((svg) => svg.checkVisibility({visibilityProperty: true}) && svg.getBBox().width > 100)`
	fitsWindow  = `document.documentElement.scrollWidth <= document.documentElement.clientWidth`
)

func testCharts(b *tab, site published) {
	kinds := map[string]bool{}
	for _, page := range site.everyKind() {
		b.open(page)
		b.await(allUpgraded)
		charts := strings.Fields(b.text(`[...document.querySelectorAll(".chart")].map((chart) => chart.classList[1]).join(" ")`))
		for _, kind := range charts {
			kinds[kind] = true
		}
		if loaded := slices.Contains(b.take(&b.requests), b.root+chartRuntime); loaded != (len(charts) > 0) {
			b.t.Errorf("%s has %d charts, and loading the runtime is %v", page, len(charts), loaded)
		}
	}
	b.open("trends.html")
	b.await(`["windows", "arm64"].map((word) => [...document.querySelectorAll(".heatmap .live text")]
		.find((text) => text.textContent === word).getBoundingClientRect().top).reduce((a, b) => b - a > 10 && b - a < 20)`)
	if len(kinds) != 4 {
		b.t.Errorf("the kinds of chart that were drawn: %v", kinds)
	}
}

func testTables(b *tab) {
	const column = `[...document.querySelector("table").tBodies[0].rows].filter((row) => !row.hidden).map((row) => Number(row.cells[3].dataset.order))`
	const descending = column + `.every((rate, i, all) => i === 0 || rate <= all[i - 1])`
	b.open("tests/index.html")
	b.await("!" + descending)
	b.do(chromedp.Click(chromedp.CSS(`th[data-key="rate"] button`)), chromedp.SendKeys(chromedp.CSS(".filter input"), "windows"))
	filtered := descending + ` && /^[1-9]\d* of \d+ rows/.test(document.querySelector(".filter [role=status]").textContent) && location.search === "?sort=-rate&filter=windows"`
	b.await(filtered)
	b.do(chromedp.Reload())
	b.await(filtered)
}

func testCopy(b *tab, site published) {
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		_, err := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: name}, Setting: "granted"})
		must(b.t, err)
	}
	b.open(site.causeOf("tests/kiln-net-bind-*.html"))
	// On the web, the page makes up for the missing base_url.
	chart := "](../charts/causes/"
	if strings.HasPrefix(b.root, "http") {
		chart = "](" + b.root + "charts/causes/"
	}
	for button, want := range map[string]string{"[data-copy]": chart, `[data-section="report-it"] button`: "(2 flaky tests on windows-arm64)"} {
		b.do(chromedp.Click(chromedp.CSS(button)))
		b.await(fmt.Sprintf(`document.querySelector(%q).textContent.startsWith("Copied")`, button))
		if copied := b.text("navigator.clipboard.readText()"); !strings.Contains(copied, want) {
			b.t.Errorf("%s copied %q", button, copied)
		}
	}
}

func testNotFound(b *tab) {
	b.open("tests/kiln-parse-sound-test-0123456789.html")
	b.await(`getComputedStyle(document.querySelector(".masthead")).display === "flex"`)
	if errors := b.take(&b.errors); len(errors) != 1 || !strings.Contains(errors[0], "404") {
		b.t.Errorf("errors besides the page's own status: %q", errors)
	}
	b.do(chromedp.Click(chromedp.CSS("article a")))
	b.await(`document.querySelector("#results")?.textContent.includes("Parse/sound.test")`)

	b.open("builds/kiln-arm64-windows/99999.html")
	b.await(`document.querySelector("h1").textContent === "This build has no page"`)
	b.take(&b.errors) // The page's own status.
	b.await(`document.querySelector("article li a").href.endsWith("/99999")`)
	b.do(chromedp.Click(chromedp.CSS("article li:last-child a")))
	b.await(`document.querySelector("h1")?.textContent === "kiln-arm64-windows"`)
}

func testPolicy(b *tab) {
	b.open("index.html")
	refused := b.text(`new Promise((resolve) => {
		addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
		document.head.append(Object.assign(document.createElement("script"), {textContent: "window.ran = true"}));
		if (window.ran) resolve("nothing");
	})`)
	if errors := b.take(&b.errors); refused != "script-src-elem" || len(errors) != 1 {
		b.t.Errorf("an inline script: the page refused %s, and said %q", refused, errors)
	}
}

func testKeyboard(b *tab) {
	b.open("index.html")
	b.do(chromedp.KeyEvent(kb.Tab))
	b.await(`document.activeElement.matches(".skip") && document.activeElement.getBoundingClientRect().top >= 0`)
	b.do(chromedp.Focus(chromedp.CSS(".table")), chromedp.KeyEvent(kb.Tab+kb.Enter))
	b.await(`location.search === "?sort=cause"`)
	b.do(chromedp.KeyEvent("/"))
	b.await(`document.activeElement.matches("input[type=search]")`)
	// chromedp types the slash even though the page cancels that key.
	b.do(chromedp.KeyEvent(kb.Backspace + "net listen" + kb.Enter))
	b.await(`document.querySelector("#results a")`)
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await(`document.querySelector("h1").textContent === "Kiln :: Net/listen.test"`)
}

func testWithoutScripts(b *tab, site published) {
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(b.t, err)
	b.do(chromedp.EmulateViewport(375, 700))
	for _, page := range site.everyKind() {
		b.open(page)
		b.await(allStatic + " && " + fitsWindow + ` && !document.querySelector(".live, button:not([hidden])") && document.querySelector("h1 + p").checkVisibility()`)
	}
}

// An inner page does not hold the time of the newest build, but still shows it and warns that it is old.
func testStaleNotice(b *tab) {
	const dateline = `document.querySelector(".dateline time")`
	b.open("index.html")
	written := b.text(dateline + ".textContent")
	b.open("tests/index.html")
	b.await(fmt.Sprintf(`%s.textContent === %q && document.querySelector(".stale").checkVisibility()`, dateline, written))
}

func testPhone(b *tab) {
	const shownRows = `[...document.querySelector("tbody").rows].filter((row) => row.checkVisibility()).length`
	b.do(chromedp.EmulateViewport(375, 700))
	b.open("tests/index.html")
	b.await(shownRows + ` === 10 && [...document.querySelectorAll("td.number")].every((cell) => cell.getBoundingClientRect().right <= 375)`)
	b.do(chromedp.Click(chromedp.CSS(".unfold")))
	b.await(shownRows + " > 10")
}

func testPrint(b *tab) {
	b.open("trends.html")
	b.await(allUpgraded + " && !" + allStatic)
	b.do(chromedp.EmulateViewport(720, 1000))
	b.emulate("print", "dark")
	b.await(allStatic + " && " + fitsWindow + ` && !document.querySelector("nav").checkVisibility() && getComputedStyle(document.body).color === "rgb(29, 32, 38)"`)
	b.open("tests/index.html")
	b.await(fitsWindow + ` && document.querySelector("td.test").offsetWidth > 100`)
}

func testAccessibility(b *tab, site published) {
	axe, err := os.ReadFile("../node_modules/axe-core/axe.min.js")
	if err != nil {
		testenv.Missing(b.t, "axe-core, which `npm ci` installs")
	}
	for _, page := range site.everyKind() {
		b.open(page)
		b.await(allUpgraded)
		_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](string(axe)+";true"))
		must(b.t, err)
		for _, scheme := range []string{"light", "dark"} {
			b.emulate("screen", scheme)
			if found := b.text(`axe.run({preload: false, resultTypes: ["violations"]}).then(({violations}) => violations
				.filter(({impact}) => impact === "serious" || impact === "critical")
				.map(({id, nodes}) => id + ": " + nodes[0].html.slice(0, 200) + " " + nodes[0].failureSummary).join("\n"))`); found != "" {
				b.t.Errorf("%s, %s: %s", page, scheme, found)
			}
		}
	}
}

func testHostile(chromium context.Context, t *testing.T) {
	site := newHostileFarm(t).render()
	b := openTab(chromium, t, site.fileRoot())
	b.open("trends.html")
	b.await(allUpgraded)
	for _, kind := range []string{".bars", ".heatmap"} {
		b.text(`echarts.getInstanceByDom(document.querySelector("` + kind + ` .live > div")).dispatchAction({type: "showTip", seriesIndex: 0, dataIndex: 0})`)
		b.await(`document.querySelector("` + kind + ` .tip")?.textContent.includes("<img src=x") && !document.querySelector("img")`)
	}
	b.open("search.html?q=" + marker)
	b.await(`document.querySelector("#results").textContent.includes("<img src=x") && !document.querySelector("img")`)
	b.do(chromedp.EmulateViewport(375, 700))
	for _, page := range site.everyKind() {
		b.open(page)
		b.await(allUpgraded + " && " + fitsWindow + ` && !window.hacked && !document.querySelector("img:not([src*='badges/'])")`)
	}
}
