package config

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"flakeboard/internal/text/tomlfile"
)

// withSlashes lets a site.toml that was written on Windows work everywhere.
func withSlashes(written string) string { return strings.ReplaceAll(written, `\`, "/") }

// resolve makes a path from the file ready to open.
func resolve(t tomlfile.Table, written string) string {
	name := filepath.FromSlash(withSlashes(written))
	if rest, ok := strings.CutPrefix(withSlashes(written), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(filepath.Dir(t.Path), name)
}

// nameFromPath makes a source's name from its path as written, up to any glob, so that moving the site does not change
// the name. For a path outside the site, only the last folder is safe to publish.
func nameFromPath(written string) string {
	name := path.Clean(withSlashes(written))
	if glob := strings.IndexAny(name, "*?[{"); glob >= 0 {
		name = path.Dir(name[:glob])
	}
	first, _, _ := strings.Cut(name, "/")
	if first == "" || first == ".." || first == "~" || strings.Contains(name, ":") {
		name = path.Base(name)
	}
	return strings.Trim(name, "./")
}

const defaultTheme = "default"

// resolveFolders also keeps the site's own inputs from being published or overwritten.
func (c *Config) resolveFolders(top tomlfile.Table) {
	theme := c.Theme
	c.Theme = resolve(top, "themes/"+theme)
	c.Store = resolve(top, c.Store)
	c.Output = resolve(top, c.Output)
	c.Content = resolve(top, c.Content)
	if strings.ContainsAny(theme, `/\`) || strings.HasPrefix(theme, ".") {
		top.Fail("theme", `theme is the name of a folder under themes/, as in theme = "mine"`)
	} else if theme != defaultTheme && !isFolder(c.Theme) {
		top.Fail("theme", "there is no folder %s; create it, or remove this line to use the default theme", c.Theme)
	}
	const remedy = `give output a folder of its own, such as "public"`
	for _, input := range []struct{ key, path string }{
		{"output", c.Path}, {"store", c.Store}, {"content", c.Content}, {"theme", c.Theme},
	} {
		if !top.Has(input.key) {
			input.key = "output"
		}
		if isWithin(input.path, c.Output) {
			top.Fail(input.key, "%s lies in the output folder, and would be published; "+remedy, input.path)
		}
	}
	if folder := c.InputFolderOf(c.Output); folder != "" {
		top.Fail("output", "output lies in the %s folder; "+remedy, folder)
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// InputFolderOf returns "content" or "theme" for a path in that folder, where a site would be read back as input.
func (c *Config) InputFolderOf(name string) string {
	switch {
	case isWithin(name, c.Content):
		return "content"
	case isWithin(name, c.Theme):
		return "theme"
	}
	return ""
}

func isWithin(name, dir string) bool {
	name, _ = filepath.Abs(name)
	dir, _ = filepath.Abs(dir)
	relative, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(relative)
}
