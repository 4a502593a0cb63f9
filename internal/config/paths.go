package config

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// withSlashes lets a site.toml that was written on Windows work everywhere.
func withSlashes(written string) string { return strings.ReplaceAll(written, `\`, "/") }

// resolve makes a path from the file ready to open.
func (t table) resolve(written string) string {
	name := filepath.FromSlash(withSlashes(written))
	if rest, ok := strings.CutPrefix(withSlashes(written), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(filepath.Dir(t.doc.path), name)
}

// readPaths returns a source's paths, and the name that the first gives it.
func readPaths(t table) (paths []string, name string) {
	written := t.texts("paths")
	if len(written) == 0 {
		t.fail("paths", `this source needs folders, files or globs to read, as in paths = ["results"]`)
		return nil, ""
	}
	for _, pattern := range written {
		resolved := t.resolve(pattern)
		if _, err := os.Stat(resolved); err != nil && !doublestar.ValidatePattern(withSlashes(pattern)) {
			t.failAt("paths", pattern, "paths has a bad glob, %q; close each [ with ] and each { with }", pattern)
		}
		paths = append(paths, resolved)
	}
	return paths, nameFromPath(written[0])
}

// nameFromPath uses the path as it is written, up to any glob, so that moving the site changes nothing.
// Of a path that leads out of the site, only the last folder is fit to publish.
func nameFromPath(written string) string {
	name := path.Clean(withSlashes(written))
	if glob := strings.IndexAny(name, "*?[{"); glob >= 0 {
		name = path.Dir(name[:glob])
	}
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "../") || strings.HasPrefix(name, "~/") || strings.Contains(name, ":") {
		name = path.Base(name)
	}
	return strings.Trim(name, "./")
}

func readTheme(top table) string {
	name := top.text("theme", "default")
	dir := top.resolve("themes/" + name)
	if strings.ContainsAny(name, `/\`) || strings.HasPrefix(name, ".") {
		top.fail("theme", `theme is the name of a folder under themes/, as in theme = "mine"`)
	} else if info, err := os.Stat(dir); name != "default" && (err != nil || !info.IsDir()) {
		top.fail("theme", "there is no folder %s; create it, or remove this line to use the default theme", dir)
	}
	return dir
}

// checkOutput keeps the site's own inputs from being published or overwritten.
func checkOutput(top table, config *Config) {
	for _, input := range []struct{ key, path string }{
		{"output", config.Path}, {"store", config.Store}, {"content", config.Content}, {"theme", config.Theme},
	} {
		if !isWithin(input.path, config.Output) {
			continue
		}
		key := input.key
		if !top.has(key) {
			key = "output"
		}
		top.fail(key, `%s lies in the output folder, and would be published; give output a folder of its own, such as "public"`, input.path)
	}
	if folder := config.InputFolderOf(config.Output); folder != "" {
		top.fail("output", `output lies in the %s folder; give it a folder of its own, such as "public"`, folder)
	}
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
