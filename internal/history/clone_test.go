package history

import (
	"strings"
	"testing"
	"time"
)

func TestCommitGraphFollowsParentsAndNotClocks(t *testing.T) {
	commit := func(hash string, seconds int64, parents ...string) GitCommit {
		return GitCommit{Commit{Revision: hash, Time: time.Unix(seconds, 0)}, parents}
	}
	g := NewCommitGraph([]GitCommit{
		commit("merge", 50, "early", "side"), commit("early", 5, "base"), commit("side", 20, "base"), commit("base", 10, "gone"),
		commit("abcdef012", 60, "merge"), commit("abcdef034", 70, "gap"),
	}, map[string]string{"v1": "base"})
	if g.Position("early") <= g.Position("v1") || g.Position("abcdef0") != 0 || g.Position("v1-4-gABCDEF01") != 60 {
		t.Error("want a child after its parent, and a short hash placed only if it fits one commit")
	}
	for span, want := range map[[2]string]string{
		{"early", "merge"}: "merge side ", {"side", "merge"}: "merge early ", {"merge", "base"}: "",
		{"merge", "abcdef034"}: "abcdef034 and more", {"unknown", "merge"}: "and more",
	} {
		var got strings.Builder
		commits, whole := g.Between(span[0], span[1])
		for _, c := range commits {
			got.WriteString(c.Revision + " ")
		}
		if !whole {
			got.WriteString("and more")
		}
		if got.String() != want {
			t.Errorf("%v: got %q, want %q", span, got.String(), want)
		}
	}
}
