package git

import (
	"net/url"
	"testing"
)

func TestARemoteLosesItsCredentials(t *testing.T) {
	for remote, want := range map[string]string{
		"https://ann:secret@example.org/a/b.git":  "https://example.org/a/b",
		"http://secret@example.org:81/a/b/?t=x#y": "http://example.org:81/a/b",
		"git@example.org:a/b.git":                 "https://example.org/a/b",
		"ssh://git:secret@example.org:22/a/b.git": "https://example.org/a/b",
		"https://ann:12/cret@example.org/a/b":     "",
		"https://sec?ret@example.org/a/b":         "",
		"ssh://git@[::1]:22/a":                    "https://[::1]/a",
		"ssh://:22/a":                             "",
		"/home/ann/b":                             "",
		`C:\ann\b`:                                "",
		"file://server/ann/b":                     "",
	} {
		if got := webPageOf(remote); got != want {
			t.Errorf("%s: got %q, want %q", remote, got, want)
		}
	}
}

const originSettings = "[remote \"origin\"]\n\turl = git@example.org:a/b.git\n"

func TestOtherSettingsDoNotHideTheRemote(t *testing.T) {
	for _, before := range []string{"", "\ufeff", "[user]\n\tname = \xe9\n", "[branch.main]\n\trebase\n"} {
		r := &repository{settings: parseSettings(before + originSettings)}
		if got := r.webPage(); got != "https://example.org/a/b" {
			t.Errorf("after %q: got %q", before, got)
		}
	}
}

// FuzzSettings checks that a clone's settings give only a web address, with no place for a credential.
func FuzzSettings(f *testing.F) {
	f.Add(originSettings, "https://user:secret@example.org:81/a/b.git?token=x#y")
	f.Add("[core]\n\tbare\n[remote \"up\"]\nurl = \"ssh://git@[::1]:22/a\" ; note\n", "git@example.org:a/b")
	f.Fuzz(func(t *testing.T, settings, remote string) {
		for _, page := range []string{(&repository{settings: parseSettings(settings)}).webPage(), webPageOf(remote)} {
			if page == "" {
				continue
			}
			address, err := url.Parse(page)
			if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" ||
				address.User != nil || address.RawQuery+address.Fragment != "" {
				t.Errorf("got %q (%v)", page, err)
			}
		}
	})
}
