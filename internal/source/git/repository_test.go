package git

import "testing"

func TestARemoteLosesItsCredentials(t *testing.T) {
	for remote, want := range map[string]string{
		"https://ann:secret@example.org/a/b.git":  "https://example.org/a/b",
		"http://secret@example.org:81/a/b/?t=x#y": "http://example.org:81/a/b",
		"git@example.org:a/b.git":                 "https://example.org/a/b",
		"ssh://git:secret@example.org:22/a/b.git": "https://example.org/a/b",
		"https://ann:12/cret@example.org/a/b":     "",
		"https://sec?ret@example.org/a/b":         "",
		"/home/ann/b":                             "",
		`C:\ann\b`:                                "",
		"file://server/ann/b":                     "",
	} {
		if got := webPageOf(remote); got != want {
			t.Errorf("%s: got %q, want %q", remote, got, want)
		}
	}
}
