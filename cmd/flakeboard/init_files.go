package main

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
)

//go:embed init_site.toml.tmpl
var siteTemplate string

//go:embed init_workflow.yml.tmpl
var workflowTemplate string

// relativePath returns the way from dir to path, with slashes, or an absolute path where there is none.
func relativePath(dir, path string) string {
	dir, _ = filepath.Abs(dir)
	path, _ = filepath.Abs(path)
	way, _ := filepath.Rel(dir, path)
	return filepath.ToSlash(cmp.Or(way, path))
}

// fillTemplate runs a template, whose delimiters differ from those of TOML, bash and GitHub's expressions.
func fillTemplate(source string, data any) (string, error) {
	parsed, err := template.New("").Delims("<%", "%>").Funcs(template.FuncMap{"quote": quoteTOML}).Parse(source)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, data)
	return text.String(), err
}

// quoteTOML writes a TOML string, which YAML reads the same way.
func quoteTOML(s string) (string, error) {
	quoted, err := toml.Marshal(s)
	return string(quoted), err
}

func createFile(path, text string) error {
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
