package jenkins

import (
	"testing"

	"flakeboard/internal/format/jenkinsdata"
)

func TestCommitsAreThoseOfTheTestedRepository(t *testing.T) {
	tested := jenkinsdata.Checkout{Remote: "shop", Revision: "merge"}
	b := build{Timestamp: 1700000000000, ChangeSets: []changeSet{
		{[]change{{Revision: "first", Subject: "Add a cart", Files: []string{"a", "b"}}}}, {[]change{{Revision: "library"}}},
	}}
	got := b.commits(tested, []jenkinsdata.Checkout{{Revision: "library"}, tested})
	if len(got) != 2 || got[0].Subject != "Add a cart" || got[0].Files != "a\nb" ||
		got[1].Revision != "merge" || got[1].Position <= got[0].Position {
		t.Errorf("got %+v, want the commit first and then the merge", got)
	}
}
