package main

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"
)

// renamedFarm has 60 builds. Each of the first tests of a list flakes, and the second list takes over at build 30.
func renamedFarm(t *testing.T, before, after []string) *testSite {
	t.Helper()
	site := newTestSite(t, filesSite)
	for build := range 60 {
		tests := slices.Clone(before)
		if build >= 30 {
			tests = slices.Clone(after)
		}
		if build%6 == 3 {
			tests[0] = "!" + tests[0]
		}
		folder := fmt.Sprintf("results/linux/%d/", build)
		site.write(folder+"junit.xml", junitOf(append(tests, "other.test_keeps_running")...))
		site.write(folder+"run.json", fmt.Sprintf(`{"time": %q}`, plantedTime(build).Format(time.RFC3339)))
	}
	return site
}

func namesLike(format string) (names []string) {
	for _, word := range strings.Fields("get put list delete copy move") {
		names = append(names, fmt.Sprintf(format, word))
	}
	return names
}

func TestOnlyClearRenamesAreJoined(t *testing.T) {
	t.Parallel()
	const adds = "cart.test_adds_item"
	for name, c := range map[string]struct {
		before, after []string
		joined        bool
	}{
		"new prefix":          {namesLike("shop.test_%s"), namesLike("store front.test_%s"), true},
		"added prefix":        {namesLike("test_%s"), namesLike("shop.test_%s"), true},
		"new middle":          {namesLike("app.cart.test_%s"), namesLike("app.basket.test_%s"), true},
		"new tag":             {namesLike("can %s [slow]"), namesLike("can %s [serial]"), true},
		"moved":               {[]string{adds}, []string{"shop.test_adds_item"}, true},
		"respelled":           {[]string{adds}, []string{"cart.testAddsItem"}, true},
		"too few":             {namesLike("shop.test_%s")[:2], namesLike("users.test_%s")[:2], false},
		"next number":         {[]string{adds + "[1]"}, []string{adds + "[2]"}, false},
		"another parameter":   {namesLike("test_%s[mysql]"), namesLike("test_%s[redis]"), false},
		"one test's cases":    {namesLike("test_read[%s]"), namesLike("test_write[%s]"), false},
		"another word":        {[]string{adds}, []string{"cart.test_drops_item"}, false},
		"two twins":           {[]string{adds}, []string{"a.test_adds_item", "b.test_adds_item"}, false},
		"a common last part":  {[]string{adds, "a.test_adds_item"}, []string{"b.test_adds_item", "a.test_adds_item"}, false},
		"ran beside its twin": {[]string{adds, "shop.test_adds_item"}, []string{"shop.test_adds_item"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := renamedFarm(t, c.before, c.after)
			site.want(0, "collect")
			rows := site.table("tests")
			if joined := len(rows) == 1 && rows[0]["test"] == c.after[0] && rows[0]["runs"] == "60"; joined != c.joined {
				t.Errorf("joined is %v: %v", joined, rows)
			}
		})
	}
}

func TestAJoinedRenameIsNoNewsAndCanBeOverruled(t *testing.T) {
	t.Parallel()
	site := renamedFarm(t, namesLike("shop.test_%s"), namesLike("store.test_%s"))
	site.want(0, "build")
	wantAll(t, site.read("public/sources.md"), "6 tests: `shop.test_copy` is now `store.test_copy`")
	events := site.table("events")
	if len(events) != 1 || events[0]["kind"] != "renamed" || events[0]["time"] != plantedTime(30).UTC().Format(time.RFC3339) {
		t.Errorf("the events are %v", events)
	}
	for _, format := range []string{"shop.test_%s", "store.test_%s"} {
		tests := append(namesLike(format), "other.test_keeps_running")
		tests[0] = "!" + tests[0]
		if result, code := site.check([]string{junitOf(tests...)}); code != exitDone {
			t.Errorf("%s is %+v", tests[0], result)
		}
	}

	plainConfig := site.read("site.toml")
	site.write("site.toml", plainConfig+"[[test]]\nname = 'store.test_get'\nwas = ['shop.test_put']\n")
	site.wantRows("tests", "test runs", "shop.test_get 30", "store.test_get 60")
	site.write("site.toml", plainConfig+"[[test]]\nname = 'store.*'\nwas = []\n")
	site.wantRows("tests", "test runs", "shop.test_get 30", "store.test_get 30")
	if said := site.want(0, "render").stderr; strings.Contains(said, "[[test]]") {
		t.Errorf("render still says %s", said)
	}
	oldPage := site.table("tests", "--test", "shop.test_get")[0]["page"]

	site.write("site.toml", plainConfig)
	site.want(0, "render")
	wantAll(t, site.read("public/"+oldPage), path.Base(site.table("tests")[0]["page"]))
}

func TestAnIssueAboutAFileAClassOrAShortNameFindsTheFlakyTests(t *testing.T) {
	t.Parallel()
	tests := []string{"tests/test_cart.py::TestCart::test_total", "tests/test_bill.py::TestBill::test_total"}
	for i := range 300 {
		tests = append(tests, fmt.Sprintf("tests/test_cart.py::TestCart::test_case%d", i))
	}
	site := renamedFarm(t, tests, tests)
	site.write("site.toml", site.read("site.toml")+"[[source]]\ntype = \"issues\"\npaths = [\"issues.json\"]\n")
	for _, name := range []string{"tests/test_cart.py", "test_cart.py", "TestCart", "test_total"} {
		site.write("issues.json", `[{"number": 7, "title": "`+name+` is flaky", "state": "OPEN", "createdAt": "2026-09-10T00:00:00Z"}]`)
		site.want(0, "collect")
		site.wantRows("tests", "test issue", tests[0]+" 7")
	}
}

func TestAPlatformWithoutAnArchKeepsItsOldPageAndName(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, resultsSite)
	for _, builder := range []string{"ubuntu-latest", "linux-aws"} {
		site.write("results/"+builder+"/1/junit.xml", junitOf("a"))
	}
	site.write("content/old.md", "# Old\n\n```table\ndata = \"builders\"\nplatform = \"linux-unknown\"\n```\n")
	site.want(0, "build")
	site.wantRows("builds", "builder platform", "linux-aws linux-aws", "ubuntu-latest linux")
	wantAll(t, site.read("public/platforms/linux-unknown.md"), "[linux](")
	wantAll(t, site.read("public/badges/platforms/linux-unknown.svg"), "<svg")
	wantAll(t, site.read("public/old.md"), "ubuntu-latest")
}
