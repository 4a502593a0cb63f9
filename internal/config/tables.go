package config

import (
	"math"
	"regexp"
	"strings"

	"flakeboard/internal/text/tomlfile"
)

// PlatformRule is one [[platform]] table. An empty OS or Arch is left to the builder's own hints.
type PlatformRule struct {
	Builders Globs `toml:"builders"`
	// Name stands in place of "os-arch".
	Name string `toml:"name"`
	OS   string `toml:"os"`
	Arch string `toml:"arch"`
}

// Read implements tomlfile.Reader.
func (r *PlatformRule) Read(t tomlfile.Table) {
	t.Decode(r)
	r.OS = t.Choice("os", r.OS, strings.Fields(`linux windows macos android ios freebsd netbsd openbsd dragonfly
		solaris illumos aix zos cygwin fuchsia haiku hurd plan9 wasi emscripten unknown`)...)
	r.Arch = t.Choice("arch", r.Arch, strings.Fields(`x86_64 arm64 arm x86 ppc64le ppc64 ppc s390x riscv64 riscv32
		mips64 mips64el mips mipsel sparc64 sparc loongarch64 hexagon m68k ve wasm32 unknown`)...)
	if len(r.Builders) == 0 {
		t.Fail("builders", `a [[platform]] needs the builders that it describes, as in builders = ["woa-*"]`)
	}
	r.Name = strings.Join(strings.Fields(r.Name), " ")
	if r.Name == "" && r.OS == "" && r.Arch == "" {
		t.Fail("os", `a [[platform]] needs os, arch or both, as in os = "windows", or a name, as in name = "azure"`)
	}
}

// Tracker is the [tracker] table.
type Tracker struct {
	// URL is the repository in which new issues are opened, without a closing slash.
	URL string `toml:"url"`
	// FlakyLabels mark an issue as the report of a flake.
	FlakyLabels []string `toml:"flaky_labels"`
}

// Read implements tomlfile.Reader.
func (r *Tracker) Read(t tomlfile.Table) {
	t.Decode(r)
	r.URL = webAddress(t, "url", r.URL)
	for _, ending := range []string{"/new", "/issues", ".git"} {
		r.URL = strings.TrimSuffix(r.URL, ending)
	}
}

// IssueRule is one [[issue]] table: a correction of what was read from an issue.
type IssueRule struct {
	// Number names the issue or, where it has none, Title does.
	Number int    `toml:"number"`
	Title  string `toml:"title"`
	// Flaky overrules the verdict on the issue, where it is set.
	Flaky *bool `toml:"flaky"`
	// Link and Unlink name tests, in any spelling.
	Link   []string `toml:"link"`
	Unlink []string `toml:"unlink"`
}

// Read implements tomlfile.Reader.
func (r *IssueRule) Read(t tomlfile.Table) {
	t.Decode(r)
	t.CheckRange("number", r.Number, 1, math.MaxInt32)
	if (r.Number == 0) == (r.Title == "") {
		t.Fail("title", "an [[issue]] is named by number or, if it has none, by title; give exactly one of them")
	}
}

// FailureOutput is the [failure_output] table.
type FailureOutput struct {
	// Publish is false to keep output off the site.
	Publish bool `toml:"publish"`
	// Mask holds patterns to hide, beside the well-known token shapes.
	Mask []*regexp.Regexp
	// KeepDays is the age at which output is dropped from the store; zero keeps it for ever.
	KeepDays int `toml:"keep_days"`
}

// Read implements tomlfile.Reader.
func (o *FailureOutput) Read(t tomlfile.Table) {
	var written struct {
		Mask []string `toml:"mask"`
	}
	t.Decode(o, &written)
	t.CheckRange("keep_days", o.KeepDays, 0, maxDays)
	for _, text := range written.Mask {
		o.Mask = append(o.Mask, compile(t, "mask", text, ""))
	}
}

// Check is the [check] table.
type Check struct {
	// MinFlakes is how many separate flakes a test needs before check excuses its failure. One confirmed flake is also
	// enough.
	MinFlakes int `toml:"min_flakes"`
	// MaxFailures is the most failures that check accepts in one run, even if all are known flakes.
	MaxFailures int `toml:"max_failures"`
}

// Read implements tomlfile.Reader.
func (c *Check) Read(t tomlfile.Table) {
	const most = 1_000_000
	t.Decode(c)
	t.CheckRange("min_flakes", c.MinFlakes, 1, most)
	t.CheckRange("max_failures", c.MaxFailures, 0, most)
}
