package render

import (
	"errors"
	"html/template"
	"path"
	"strings"

	"flakeboard/internal/site/markdown"
	"flakeboard/internal/site/view"
	"flakeboard/internal/text/progress"
	"flakeboard/themes"
)

const (
	defaultName  = "(default theme)"
	layoutFile   = "layout.html"
	assetsFolder = "assets/"
	chartRuntime = "assets/echarts/echarts.min.js"
)

// theme is the default theme with a site's overrides, parsed.
type theme struct {
	files     folder
	layout    *template.Template
	templates *markdown.Templates
}

func loadTheme(dir string, log *progress.Reporter) (*theme, error) {
	files, err := overlay(themes.Default(), defaultName, dir)
	if err != nil {
		return nil, err
	}
	t := &theme{files: files, templates: markdown.NewTemplates(view.Functions())}
	// A site's own parts.md may be older than the default pages, and so lack parts that they call.
	if err := t.parse(file{from: themes.Default(), path: "parts.md", name: defaultName + "/parts.md"}); err != nil {
		return nil, err
	}
	for _, f := range files.sorted() {
		switch {
		case strings.HasPrefix(f.path, assetsFolder):
		case f.standard:
			if err := t.parse(f); err != nil {
				return nil, err
			}
		case path.Ext(f.path) == ".html" || path.Ext(f.path) == ".md" && f.path != "README.md":
			log.Say("%s is not used: the default theme has no file of that name, and it is not under %s",
				f.name, assetsFolder)
		}
	}
	return t, nil
}

func (t *theme) parse(f file) error {
	source, err := f.text()
	if err != nil {
		return err
	}
	if f.path == layoutFile {
		t.layout, err = template.New(f.name).Parse(source)
	} else {
		err = t.templates.Add(f.name, source)
	}
	return templateError(err)
}

// execute runs the template at a path within the theme.
func (t *theme) execute(template string, data any) (markdown.Document, error) {
	name := t.files[template].name
	source, err := t.templates.Execute(name, data)
	return markdown.Document{File: name, Source: source}, templateError(err)
}

// templateError lets a message start with its file and line, like any other.
func templateError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.TrimPrefix(strings.TrimPrefix(err.Error(), "template: "), "html/template:"))
}

func (t *theme) hasChartRuntime() bool {
	_, ok := t.files[chartRuntime]
	return ok
}
