package check

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/config"
)

// maxReloads is how often a gate starts again because the site was published anew while the gate read it.
const maxReloads = 2

// Site is a published site.
type Site struct {
	// Address is the site's URL or folder, with a closing slash.
	Address string
	// IsFolder means that Address cannot be used in a link.
	IsFolder bool
	// Files reads the files in Folder.
	Files Files
	// Masks are the mask patterns of the site's site.toml, if the caller has that file.
	Masks []*regexp.Regexp
}

// OpenSite reads the history from a published site. The gate closes site.Files, and so does a failure to open.
func OpenSite(site Site) (*Gate, error) {
	g := &Gate{}
	if err := g.load(&site, ""); err != nil {
		return nil, errors.Join(err, site.Files.Close())
	}
	return g, nil
}

func (g *Gate) load(site *Site, version string) error {
	x, err := openFiles(site.Files, site, version)
	if err != nil {
		return err
	}
	s := &x.stored.Settings
	g.index, g.site = x, &config.Config{
		Check: s.Check, Verdicts: s.Verdicts, Tests: s.Tests, Platforms: s.Platforms,
		FailureOutput: config.FailureOutput{Mask: site.Masks},
	}
	return nil
}

// read calls a function that uses g.index. If the site has been published anew since its root file was read, read
// loads the new index and calls the function again. So an answer always comes from one render.
func (g *Gate) read(use func() error) (err error) {
	stored := g.index.stored
	if stored == nil || stored.site == nil {
		return use()
	}
	// The files are checked as they are read, but not against every assumption of every rule.
	defer func() {
		if fault := recover(); fault != nil {
			cause, ok := fault.(runtime.Error)
			if !ok {
				panic(fault)
			}
			err = stored.explain("", fmt.Errorf("the index is not consistent (%w)", cause))
		}
	}()
	for reloads := 0; ; reloads++ {
		if err = use(); !errors.Is(err, errChanged) || reloads == maxReloads {
			return err
		}
		if err := g.load(stored.site, strconv.FormatInt(time.Now().UnixNano(), 36)); err != nil {
			return err
		}
	}
}

func (s *Site) addressOf(name string) string { return s.Address + Folder + name }

// relink makes a shard's links to the site's own pages start with the address that the site was read from.
func (s *Site) relink(into *shard, baseURL string) {
	if s.IsFolder {
		return
	}
	relink := func(link *string) {
		path, isOwn := strings.CutPrefix(*link, baseURL)
		if parsed, err := url.Parse(path); isOwn && path != "" && err == nil && !parsed.IsAbs() {
			*link = s.Address + path
		}
	}
	visit(into, func(issue *Issue) { relink(&issue.URL) })
	for i := range into.Tests {
		relink(&into.Tests[i].Page)
	}
	for i := range into.Shared {
		relink(&into.Shared[i].Page)
	}
}
