package config

import (
	"os"
	"strings"
	"testing"
)

func TestEveryKeyIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range kinds {
		for _, key := range k.keys {
			if !strings.Contains(string(page), "| `"+key+"` |") && !strings.Contains(string(page), "["+key+"]") {
				t.Errorf("%s, a key of %s, has no row", key, k.name)
			}
		}
	}
}
