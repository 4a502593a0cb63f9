package main

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"flakeboard/internal/config"
	"flakeboard/internal/dev/testenv"
)

// testedMark stands before each shell block that the tests run.
const testedMark = "<!-- tested -->"

// manualPage is what the tests need of a page of the manual.
type manualPage struct {
	path    string
	blocks  []codeBlock
	links   []string
	anchors map[string]bool
}

type codeBlock struct {
	language, code string
	tested         bool
}

func readManualPage(t *testing.T, path string) manualPage {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := manualPage{path: path, anchors: map[string]bool{}}
	notInAnchor := regexp.MustCompile(`[^\pL\d _-]`)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			before := node.PreviousSibling()
			tested := before != nil && strings.TrimSpace(string(before.Lines().Value(source))) == testedMark
			page.blocks = append(page.blocks, codeBlock{string(node.Language(source)), string(node.Lines().Value(source)), tested})
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		case *ast.Heading:
			title := notInAnchor.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			page.anchors[strings.ReplaceAll(title, " ", "-")] = true
		}
		return ast.WalkContinue, nil
	})
	return page
}

func forEachManualPage(t *testing.T, test func(*testing.T, manualPage)) {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	for _, path := range append(paths, "../../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, readManualPage(t, path)) })
	}
}

func TestManualLinksResolve(t *testing.T) {
	forEachManualPage(t, func(t *testing.T, page manualPage) {
		for _, link := range page.links {
			address, err := url.Parse(link)
			if err != nil {
				t.Fatal(err)
			}
			if address.IsAbs() {
				continue
			}
			target := page.path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(page.path), address.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s leads nowhere", link)
			} else if address.Fragment != "" && !readManualPage(t, target).anchors[address.Fragment] {
				t.Errorf("%s names no heading", link)
			}
		}
	})
}

func TestManualConfigurationsLoad(t *testing.T) {
	// Front matter, and chart and table blocks, are TOML too, but have none of these.
	isSiteTOML := regexp.MustCompile(`(?m)^(\[|(base_url|store|output|content|theme) =)`)
	theme := regexp.MustCompile(`(?m)^theme = "(.*)"`)
	forEachManualPage(t, func(t *testing.T, page manualPage) {
		for _, block := range page.blocks {
			if block.language != "toml" || !isSiteTOML.MatchString(block.code) {
				continue
			}
			site := newTestSite(t, block.code)
			if name := theme.FindStringSubmatch(block.code); name != nil {
				site.write("themes/"+name[1]+"/.keep", "")
			}
			if _, err := config.Load(site.path("site.toml")); err != nil {
				t.Errorf("%v\n%s", err, block.code)
			}
		}
	})
}

// This covers the examples that cannot be run, such as those that need a server.
func TestManualNamesRealCommandsAndFlags(t *testing.T) {
	commandLine := regexp.MustCompile(`(?m)(?:^|[ /])flakeboard ([a-z]+)([^|;&#\n]*)`)
	flag := regexp.MustCompile(` --([a-z-]+)`)
	forEachManualPage(t, func(t *testing.T, page manualPage) {
		for _, block := range page.blocks {
			if block.language != "sh" {
				continue
			}
			for _, line := range commandLine.FindAllStringSubmatch(block.code, -1) {
				help := newTestSite(t, "").want(0, line[1], "--help").stdout
				for _, name := range flag.FindAllString(line[2], -1) {
					if !strings.Contains(help, name+" ") {
						t.Errorf("%s has no flag%s", line[1], name)
					}
				}
			}
		}
	})
}

// The marked blocks of a page run in order, in one folder that starts empty.
func TestManualExamplesRun(t *testing.T) {
	forEachManualPage(t, func(t *testing.T, page manualPage) {
		t.Parallel()
		var script string
		for _, block := range page.blocks {
			// Neither Debian nor Go supplies DuckDB, so not every CI machine can have it.
			if _, err := exec.LookPath("duckdb"); err != nil && strings.HasPrefix(block.code, "duckdb ") {
				t.Log("DuckDB is not installed, so its example is left out")
			} else if block.tested {
				script += block.code
			}
		}
		for _, program := range []string{"rsync", "jq"} {
			if strings.Contains(script, program+" ") {
				testenv.Program(t, program)
			}
		}
		command := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-euxo", "pipefail", "-c", script)
		command.Dir = t.TempDir()
		if out, err := command.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
}
