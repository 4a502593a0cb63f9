package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const chartRuntime = "themes/default/assets/echarts"

var noticeName = regexp.MustCompile(`(?i)^([\w-]+-)?(licen[cs]e|copying|notice|patents)[\w-]*(\.(txt|md))?$`)

// A component is other people's work inside the program.
type component struct {
	root string
	// dirs may hold notices: the root, and every folder from there down to a linked package.
	dirs map[string]bool
}

// licenceNotices gathers the notices of everything that the program holds on one target.
func licenceNotices(env []string) ([]byte, error) {
	components, err := linkedModules(env)
	if err != nil {
		return nil, err
	}
	goRoot, err := goCommand(nil, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	for name, root := range map[string]string{"Go": strings.TrimSpace(goRoot), "Apache ECharts": chartRuntime} {
		components[name] = component{root, map[string]bool{root: true}}
	}
	text := []byte("flakeboard includes the works below, under these licences.\n")
	for _, name := range slices.Sorted(maps.Keys(components)) {
		notices, err := components[name].notices(name)
		if err != nil {
			return nil, err
		}
		text = append(text, notices...)
	}
	return text, nil
}

func linkedModules(env []string) (map[string]component, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	list, err := goCommand(env, "list", "-deps", "-f", format, program)
	if err != nil {
		return nil, err
	}
	modules := map[string]component{}
	for line := range strings.Lines(list) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		name, root, dir := fields[0], fields[1], fields[2]
		if _, ok := modules[name]; !ok {
			modules[name] = component{root, map[string]bool{}}
		}
		for ; len(dir) >= len(root); dir = filepath.Dir(dir) {
			modules[name].dirs[dir] = true
		}
	}
	return modules, nil
}

func (c component) notices(name string) ([]byte, error) {
	var text []byte
	for _, dir := range slices.Sorted(maps.Keys(c.dirs)) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			notice, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "\n==== %s: %s ====\n\n%s", name, filepath.ToSlash(path[len(c.root)+1:]), notice)
		}
	}
	if text == nil {
		return nil, fmt.Errorf("%s has no licence file in %s", name, c.root)
	}
	return text, nil
}
