package label

import (
	"slices"
	"strings"
	"testing"
)

func TestShortenDropsWhatNeighboursShare(t *testing.T) {
	const tag = " [Suite:shop/conformance/parallel]"
	names := []string{
		"shop-tests.The cart keeps its items" + tag, "shop-tests.Payment is refused twice" + tag, "short",
		"shop-tests.The cart keeps its items" + tag,
	}
	want := []string{"…The cart keeps its items…", "…Payment is refused twice…", "short", "…The cart keeps its items…"}
	if got := Shorten(names, 30); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDifferentNamesGetDifferentLabels(t *testing.T) {
	for _, filler := range []string{strings.Repeat("x", 90), strings.Repeat("wörd ", 30)} {
		var names []string
		for _, parts := range []string{"aaa", "aab", "aba", "abb", "baa", "bab", "bba", "bbb"} {
			names = append(names, strings.Join(strings.Split(parts, ""), filler))
		}
		got := Shorten(names, 54)
		if len(slices.Compact(slices.Sorted(slices.Values(got)))) != len(names) {
			t.Errorf("some labels are the same: %q", got)
		}
	}
}

func TestWrapBreaksBetweenWords(t *testing.T) {
	want := []string{"board_f429zi_", "cortex_m4"}
	if got := Wrap("board_f429zi_cortex_m4", 14); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
