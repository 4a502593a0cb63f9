// Package config reads site.toml and checks it once, before any work starts.
//
// A table is a struct with toml tags and a Read method, which holds its defaults and its checks.
// To add one, give Config a field for it. A type of source is a struct in Source and a method in sourceTypes.
package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flakeboard/internal/text/secret"
	"flakeboard/internal/text/textfile"
	"flakeboard/internal/text/tomlfile"
)

// Config is a checked site.toml. Defaults are filled in, and paths are ready to open.
type Config struct {
	// Path is the file that was read, and Dir is its folder.
	Path, Dir string
	Text      string

	Title string `toml:"title"`
	// BaseURL is empty, or absolute with a closing slash.
	BaseURL string `toml:"base_url"`
	Store   string `toml:"store"`
	Output  string `toml:"output"`
	// Content is the folder of written pages. It need not exist.
	Content string `toml:"content"`
	// Theme is the folder whose files override the default theme's. It need not exist.
	Theme string `toml:"theme"`

	Sources       []Source       `toml:"source"`
	Platforms     []PlatformRule `toml:"platform"`
	Tracker       Tracker        `toml:"tracker"`
	Issues        []IssueRule    `toml:"issue"`
	Tests         []TestRule     `toml:"test"`
	Verdicts      []VerdictRule  `toml:"verdict"`
	Owners        Owners         `toml:"owners"`
	FailureOutput FailureOutput  `toml:"failure_output"`
	Check         Check          `toml:"check"`
}

// Error is a mistake in site.toml.
type Error = tomlfile.Error

// synonyms maps wrong words that people often try to the correct key or value. Typos are handled separately.
var synonyms = map[string]string{
	"dir": "paths", "folder": "paths", "files": "paths", "out": "output", "output_dir": "output",
	"db": "store", "database": "store", "include": "builders", "labels": "flaky_labels",
	"architecture": "arch", "server": "url", "host": "url", "repo": "url", "id": "number",
	"token": "token_env", "login": "login_env", "user": "login_env", "username": "login_env", "password": "login_env",

	"reason": "why", "verdict": "is", "flake": "flaky", "break": "regression", "broken": "regression",
	"junit": "files", "csv": "files", "lit": "files", "demo": "sample",
	"github": "github-actions", "actions": "github-actions", "gha": "github-actions", "repository": "repo",
	"dd/mm/yyyy": "dmy", "mm/dd/yyyy": "mdy",

	"win": "windows", "win32": "windows", "win64": "windows", "mac": "macos", "osx": "macos", "darwin": "macos",
	"ubuntu": "linux", "debian": "linux", "fedora": "linux", "rhel": "linux", "alpine": "linux",
	"amd64": "x86_64", "x64": "x86_64", "aarch64": "arm64", "armv8": "arm64", "armv7": "arm", "arm32": "arm",
	"i386": "x86", "i686": "x86", "386": "x86", "powerpc": "ppc", "systemz": "s390x", "riscv": "riscv64",
}

// Load reads and checks a site.toml. Every error is an *Error.
func Load(path string) (*Config, error) {
	const maxSize = 1 << 20
	refuse := func(message string) error { return &Error{Path: path, Message: message} }
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refuse("no such file; run `flakeboard init` to start a site here, or name one with --config")
	} else if err != nil {
		return nil, refuse("cannot be read: " + errors.Unwrap(err).Error())
	}
	defer file.Close()
	if isFolder(path) {
		return nil, refuse("is a folder; name the file, as in --config " + filepath.Join(path, "site.toml"))
	}
	text, err := textfile.ReadAll(file, maxSize)
	if err != nil {
		return nil, refuse("cannot be read: " + err.Error())
	}
	return Parse(path, text)
}

// Parse checks text as though it were the file at path. Every error is an *Error.
func Parse(path, text string) (*Config, error) {
	c := &Config{
		Path: path, Dir: filepath.Dir(path), Text: text, Title: "Flaky tests",
		Store: "history.db", Output: "public", Content: "content", Theme: defaultTheme,
		FailureOutput: FailureOutput{Publish: true}, Check: Check{MinFlakes: 2, MaxFailures: 10},
	}
	top := tomlfile.File{Path: path, Text: text, Synonyms: synonyms, NoEscapes: true}.Top()
	top.Decode(c)
	if c.BaseURL != "" {
		c.BaseURL = strings.TrimSuffix(webAddress(top, "base_url", c.BaseURL), "/index.html") + "/"
	}
	c.resolveFolders(top)
	c.checkSources(top)
	if err := top.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// Remark returns a message with the line number of the [[table]] that has this name and index.
func (c *Config) Remark(table string, index int, message string) *Error {
	return tomlfile.File{Path: c.Path, Text: c.Text}.Remark(table, index, message)
}

// Masker hides the site's patterns, and the credentials that its sources take from the environment.
func (c *Config) Masker() *secret.Masker {
	var credentials []string
	for _, source := range c.Sources {
		login := strings.TrimSpace(os.Getenv(source.LoginEnv))
		_, password, _ := strings.Cut(login, ":")
		credentials = append(credentials, strings.TrimSpace(os.Getenv(source.TokenEnv)), login, password)
	}
	return secret.NewMasker(c.FailureOutput.Mask, credentials...)
}

// Simulated reports whether the site shows the sample farm.
func (c *Config) Simulated() bool {
	return slices.ContainsFunc(c.Sources, func(source Source) bool { return source.Type == SampleSource })
}
