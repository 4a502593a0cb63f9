package config

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/text/tomlfile"
)

// TestRule is one [[test]] table.
type TestRule struct {
	// Name is a test in any spelling or, without earlier names, a glob.
	Name string `toml:"name"`
	// Was is nil if the key is absent. An empty list says that the test was not renamed.
	Was Names `toml:"was"`
	// Ignore is true for a row that is not a test. It is false for a real test that only looks like a job's summary.
	Ignore     *bool  `toml:"ignore"`
	Owner      string `toml:"owner"`
	Quarantine *bool  `toml:"quarantine"`
}

// Read implements tomlfile.Reader.
func (r *TestRule) Read(t tomlfile.Table) {
	t.Decode(r)
	isGlob := func(name string) bool { return strings.Contains(name, "*") }
	switch {
	case r.Name == "":
		t.Fail("name", `a [[test]] needs a name, as in name = "tests/test_api.py::test_login"`)
	case len(r.Was) > 0 && (isGlob(r.Name) || slices.ContainsFunc(r.Was, isGlob)):
		t.Fail("was", "was joins the histories of single tests, so it takes no glob; give each test its own [[test]]")
	case slices.Contains(r.Was, r.Name):
		t.Fail("was", "was holds the test's present name; list only its earlier ones")
	case r.Was == nil && r.Ignore == nil && r.Owner == "" && r.Quarantine == nil:
		t.Fail("name", "this [[test]] changes nothing; add was, ignore, owner or quarantine")
	}
}

// Ignores reports whether the rule says that the matching rows are not tests.
func (r *TestRule) Ignores() bool { return r.Ignore != nil && *r.Ignore }

// VerdictRule is one [[verdict]] table. It applies to every failure that matches all of its keys.
type VerdictRule struct {
	Tests    Names `toml:"test"`
	Builders Names `toml:"builder"`
	Builds   Names `toml:"build"`
	// Since and Until are inclusive bounds on a build's start. Either may be zero.
	Since, Until time.Time
	Output       *regexp.Regexp
	// Is is "regression", "flaky" or "infra".
	Is  string `toml:"is"`
	Why string `toml:"why"`
}

// Read implements tomlfile.Reader.
func (r *VerdictRule) Read(t tomlfile.Table) {
	var written struct {
		Since  moment `toml:"since"`
		Until  moment `toml:"until"`
		Output string `toml:"output"`
	}
	t.Decode(r, &written)
	r.Is = t.Choice("is", r.Is, "regression", "flaky", "infra")
	r.Since, r.Until = written.Since.first, written.Until.last
	if written.Output != "" {
		r.Output = compile(t, "output", written.Output, "(?m)")
	}
	Globs(r.Builders).Check(t, "builder")
	switch {
	case r.Is == "":
		t.Fail("is", `a [[verdict]] needs is = "regression", "flaky" or "infra"`)
	case r.Why == "":
		t.Fail("why", `a [[verdict]] needs the reason that readers will see, as in why = "reverted in abc123"`)
	case len(r.Tests)+len(r.Builders)+len(r.Builds) == 0 && r.Output == nil && r.Since.IsZero() && r.Until.IsZero():
		t.Fail("test", "this [[verdict]] would hold for every failure; add test, builder, build, since, until or output")
	case !r.Until.IsZero() && r.Until.Before(r.Since):
		t.Fail("until", "until is before since; swap them")
	}
}

// FitsBuilder reports whether the rule holds on a builder.
func (r *VerdictRule) FitsBuilder(name string) bool {
	return len(r.Builders) == 0 || slices.Contains(r.Builders, name) || Globs(r.Builders).Match(name)
}

// FitsBuild reports whether the rule holds for a build of this number and start.
func (r *VerdictRule) FitsBuild(number string, start time.Time) bool {
	return (len(r.Builds) == 0 || slices.Contains(r.Builds, number)) &&
		!start.Before(r.Since) && (r.Until.IsZero() || !start.After(r.Until))
}

// Names are written as one text or number, or as a list of them.
type Names []string

// UnmarshalTOML implements toml.Unmarshaler.
func (n *Names) UnmarshalTOML(written any) error {
	switch value := written.(type) {
	case int64:
		*n = append(*n, strconv.FormatInt(value, 10))
		return nil
	case string:
		if value = strings.TrimSpace(value); value != "" {
			*n = append(*n, value)
			return nil
		}
	case []any:
		*n = append(Names{}, *n...) // An empty list is not nil.
		var err error
		for _, item := range value {
			err = errors.Join(err, n.UnmarshalTOML(item))
		}
		return err
	}
	return errors.New(`this must be a name in quotes, or a list of them, as in ["one", "two"]`)
}

// moment is a day in UTC, or one second.
type moment struct{ first, last time.Time }

// UnmarshalTOML implements toml.Unmarshaler.
func (m *moment) UnmarshalTOML(written any) error {
	text, _ := written.(string)
	if at, ok := written.(time.Time); ok {
		// The decoder uses the zone's name to show whether a date, or a date and a time, was written.
		layouts := map[string]string{"date-local": time.DateOnly, "datetime-local": time.DateTime, "time-local": "-"}
		if text = at.Format(time.RFC3339); layouts[at.Location().String()] != "" {
			text = at.Format(layouts[at.Location().String()])
		}
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02T15:04:05"} {
		if at, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			if m.first, m.last = at, at; layout == time.DateOnly {
				m.last = at.AddDate(0, 0, 1).Add(-time.Second)
			}
			return nil
		}
	}
	return errors.New("this must be a day or a time, as in 2026-03-31 or 2026-03-31T18:00:00Z")
}
