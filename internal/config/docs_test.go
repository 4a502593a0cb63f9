package config

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// keysUnder returns the keys that may follow some TOML, from the message for one that may not.
func keysUnder(header string) []string {
	_, err := Parse("site.toml", header+"\nzzzzzzzzzzzz = 1")
	if _, list, found := strings.Cut(err.Error(), "; use one of "); found {
		return strings.Split(list, ", ")
	}
	return nil
}

func TestEveryKeyIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	sections := strings.Split(string(page), "\n##")
	// sectionWith returns the first section that holds a text. It may list a table's keys under "Keys of" and its name.
	sectionWith := func(text string) string {
		i := slices.IndexFunc(sections, func(section string) bool { return strings.Contains(section, text) })
		if i < 0 {
			t.Fatalf("no section holds %q", text)
		}
		if _, own, found := strings.Cut(sections[i], "Keys of `"+strings.TrimSpace(text)+"`"); found {
			own, _, _ = strings.Cut(own, "\nKeys of ")
			return own
		}
		return sections[i]
	}
	check := func(table, section string, keys ...string) {
		for _, key := range keys {
			if !strings.Contains(section, "\n- `"+key+"`: ") {
				t.Errorf("%s, a key of %s, is not listed in its section", key, table)
			}
		}
	}
	for _, key := range keysUnder("") {
		isTable := key == "source"
		for _, header := range []string{"[" + key + "]", "[[" + key + "]]"} {
			if keys := keysUnder(header); keys != nil {
				check(header, sectionWith("\n"+header+"\n"), keys...)
				isTable = true
			}
		}
		if !isTable {
			check("the top level", sectionWith(" The site\n"), key)
		}
	}
	for sourceType := range sourceTypes {
		line := `type = "` + string(sourceType) + `"`
		keys := keysUnder("[[source]]\n" + line)
		if len(keys) == 0 {
			t.Errorf("no keys for %s", line)
		}
		check(line, sectionWith(" Sources\n")+sectionWith(line), keys...)
	}
}
