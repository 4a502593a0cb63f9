package view

import (
	"testing"

	"flakeboard/internal/site/markdown"
)

func TestADraftsTitleMentionsNobody(t *testing.T) {
	const want = "@\u2060smoke logs in is flaky"
	if got := titleOf(markdown.Page{Title: "@smoke logs in is flaky"}); got != want {
		t.Errorf("got %+q, want %+q", got, want)
	}
}
