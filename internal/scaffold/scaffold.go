// Package scaffold writes the files that start a site. It never overwrites one.
package scaffold

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/BurntSushi/toml"

	"flakeboard/internal/config"
)

//go:embed site.toml.tmpl
var siteTemplate string

const gitignore = "/public/\n*.db\n*.db-*\n*.db.lock\n"

// Site says what a new site reads: a Buildbot, a folder of results or, with neither, the sample farm.
type Site struct {
	// Path is where site.toml goes.
	Path string
	// Buildbot is a server's address, and Files is a path from the working directory.
	Buildbot, Files string
	// Scheduled adds a source for the issues that the workflow exports.
	Scheduled bool
}

// Write creates the site, and returns the paths of the files that it wrote.
// A bad address or path gives a *config.Error, and nothing is written.
func (s Site) Write() ([]string, error) {
	text, err := s.text()
	if err != nil {
		return nil, err
	}
	if err := create(s.Path, text); err != nil {
		return nil, err
	}
	written := []string{s.Path}
	extras := [][2]string{{".gitignore", gitignore}}
	if s.hasIssues() {
		extras = append(extras, [2]string{defaultExport, "[]\n"})
	}
	for _, extra := range extras {
		path := filepath.Join(filepath.Dir(s.Path), extra[0])
		if err := create(path, extra[1]); err == nil {
			written = append(written, path)
		} else if !errors.Is(err, fs.ErrExist) {
			return written, err
		}
	}
	return written, nil
}

func (s Site) hasIssues() bool { return s.Scheduled && s.Buildbot+s.Files != "" }

// text returns a site.toml that is known to load.
func (s Site) text() (string, error) {
	data := struct {
		Buildbot, Files string
		HasIssues       bool
	}{Buildbot: s.Buildbot, Files: s.Files, HasIssues: s.hasIssues()}
	if s.Files != "" && !filepath.IsAbs(s.Files) {
		data.Files = relative(filepath.Dir(s.Path), s.Files)
	}
	text, err := fill(siteTemplate, data)
	if err != nil {
		return "", err
	}
	_, err = config.Parse(s.Path, text)
	return text, err
}

// relative returns the way from dir to path, with slashes, or an absolute path where there is none.
func relative(dir, path string) string {
	dir, _ = filepath.Abs(dir)
	path, _ = filepath.Abs(path)
	way, _ := filepath.Rel(dir, path)
	return filepath.ToSlash(cmp.Or(way, path))
}

// fill runs a template, whose delimiters differ from those of TOML, bash and GitHub's expressions.
func fill(source string, data any) (string, error) {
	parsed, err := template.New("").Delims("<%", "%>").Funcs(template.FuncMap{"quote": quote}).Parse(source)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, data)
	return text.String(), err
}

// quote writes a TOML string, which YAML reads the same way.
func quote(s string) (string, error) {
	quoted, err := toml.Marshal(s)
	return string(quoted), err
}

func create(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s: %w; init overwrites nothing, so edit that file or move it away", path, fs.ErrExist)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
