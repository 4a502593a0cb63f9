package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestCheckTakesAllTheFilesOfAllureResults(t *testing.T) {
	const id = "allure-results/8c2d4639-5ee4-49e0-8c50-8276b20159cc"
	site := printingSite(t, 1, func(int, int) string { return "" })
	for hook, want := range map[string]int{"passed": exitDone, "broken": exitNotAFlake} {
		files := map[string]string{
			id + "-result.json":                     `{"uuid":"a","name":"test_0","status":"passed","start":1,"stop":2}`,
			id + "-container.json":                  fmt.Sprintf(`{"uuid":"b","children":["a"],"afters":[{"name":"drop_database","status":%q}]}`, hook),
			id + "-attachment.txt":                  "what the test printed",
			"allure-results/environment.properties": "os=linux",
		}
		for name, content := range files {
			site.write(name, content)
		}
		got := site.want(want, append([]string{"check"}, slices.Sorted(maps.Keys(files))...)...)
		if strings.Contains(got.stdout, "drop_database") != (hook == "broken") {
			t.Errorf("with a hook that is %s, check says:\n%s", hook, got.stdout)
		}
	}
}
