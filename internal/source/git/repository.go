package git

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// repository is an open clone.
type repository struct {
	*filesystem.Storage
	alternates []*filesystem.Storage
	settings   *config.Config
}

// open uses go-git's storage alone. The library's PlainOpen would add an SSH client to the program, and it refuses
// extensions that do not matter to a reader.
func open(folder string) (*repository, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	own := folder
	if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
		own = follow(folder, ".git", filepath.Join(folder, ".git"))
	}
	if _, err := os.Stat(own); err != nil && own != folder {
		return nil, fmt.Errorf("%s is a worktree of a clone that was moved or deleted; set path to the clone", filepath.Base(folder))
	}
	if _, err := os.Stat(filepath.Join(own, "HEAD")); err != nil {
		return nil, fmt.Errorf("%s is not a git clone; set path to the folder that holds .git, or to a bare clone", filepath.Base(folder))
	}
	common := follow(own, "commondir", own)
	text, _ := os.ReadFile(filepath.Join(common, "config")) // Without settings, only links are lost.
	r := &repository{settings: parseSettings(string(text))}
	extensions := r.settings.Section("extensions")
	if extensions.Option("objectformat") == "sha256" {
		return nil, errors.New("the clone has SHA-256 hashes, which cannot be read; remove this source")
	} else if extensions.Option("refstorage") == "reftable" {
		return nil, errors.New("the clone uses reftable, which cannot be read; run `git refs migrate --ref-format=files` in it")
	}
	objects := cache.NewObjectLRUDefault()
	r.Storage = newStorage(own, common, objects)
	r.addAlternates(common, objects)
	return r, nil
}

var sectionStart = regexp.MustCompile(`(?m)^[ \t]*\[`)

// parseSettings reads each section alone. go-git stops at some text that git accepts, such as a name in Latin-1.
func parseSettings(text string) *config.Config {
	settings := config.New()
	for _, section := range sectionStart.Split("\n"+strings.TrimPrefix(text, "\ufeff"), -1)[1:] {
		_ = config.NewDecoder(strings.NewReader("[" + section)).Decode(settings) // Only this section is lost.
	}
	return settings
}

// follow returns the folder that a file points to, as .git and commondir do in a worktree.
func follow(folder, name, otherwise string) string {
	text, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		return otherwise
	}
	return resolve(folder, strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:")))
}

// resolve returns the target of a path that is absolute, or relative to the folder.
func resolve(folder, target string) string {
	if target = filepath.FromSlash(target); filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(folder, target)
}

// references are the starting points of a clone's history.
type references struct {
	head *object.Commit
	// headName is the branch that is checked out, or else the commit's hash.
	headName string
	tips     []string
	tags     map[string]string
}

var errNoHead = errors.New("HEAD names no commit")

func (r *repository) references() (refs references, err error) {
	head, err := storer.ResolveReference(r, plumbing.HEAD)
	if err != nil {
		return refs, fmt.Errorf("%w (%w)", errNoHead, err)
	}
	if refs.head, err = object.GetCommit(r, head.Hash()); err != nil {
		return refs, err
	}
	refs.headName, refs.tags = head.Hash().String(), map[string]string{}
	if head.Name().IsBranch() {
		refs.headName = head.Name().Short()
	}
	all, err := r.IterReferences()
	if err != nil {
		return refs, err
	}
	err = all.ForEach(func(ref *plumbing.Reference) error {
		name, hash := ref.Name(), ref.Hash()
		switch {
		case ref.Type() != plumbing.HashReference:
		case name.IsBranch() || name.IsRemote():
			refs.tips = append(refs.tips, hash.String())
		case name.IsTag() && strings.ContainsAny(name.Short(), "0123456789"): // A tag such as "nightly" moves.
			hash = r.taggedObject(hash)
			refs.tags[name.Short()] = hash.String()
			refs.tips = append(refs.tips, hash.String())
		}
		return nil
	})
	slices.Sort(refs.tips)
	refs.tips = append(refs.tips, head.Hash().String())
	return refs, err
}

// taggedObject follows an annotated tag, which may point to another tag.
func (r *repository) taggedObject(hash plumbing.Hash) plumbing.Hash {
	for range maxTagDepth {
		tag, err := object.GetTag(r, hash)
		if err != nil {
			break
		}
		hash = tag.Target
	}
	return hash
}

// isPartial reports whether the clone was made with --filter, so that git fetches some objects only when it needs them.
func (r *repository) isPartial() bool {
	return slices.ContainsFunc(r.settings.Section("remote").Subsections,
		func(remote *config.Subsection) bool { return remote.Option("promisor") == "true" })
}

// webPage is the page of the remote called origin, or else of the first remote.
func (r *repository) webPage() string {
	remotes := r.settings.Section("remote")
	first := ""
	if len(remotes.Subsections) > 0 {
		first = remotes.Subsections[0].Option("url")
	}
	return webPageOf(cmp.Or(remotes.Subsection("origin").Option("url"), first))
}

// scpAddress matches "git@example.org:group/name.git".
var scpAddress = regexp.MustCompile(`^(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+):/?([^/].*)$`)

// webPageOf keeps only the host and the path of a remote, so no credential is left. A folder has no page.
func webPageOf(remote string) string {
	if found := scpAddress.FindStringSubmatch(remote); found != nil {
		remote = "ssh://" + found[1] + "/" + found[2]
	}
	address, err := url.Parse(remote)
	// A password with a slash in it would be taken for the start of the path.
	if err != nil || address.Hostname() == "" || address.Scheme == "file" ||
		strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return ""
	}
	page := url.URL{Scheme: address.Scheme, Host: address.Host, Path: strings.TrimSuffix(strings.TrimRight(address.Path, "/"), ".git")}
	if page.Scheme != "http" && page.Scheme != "https" {
		page.Scheme, page.Host = "https", strings.TrimSuffix(address.Host, ":"+address.Port())
	}
	// url.Parse checks the host of a web address more strictly than other hosts.
	if _, err := url.Parse(page.String()); err != nil {
		return ""
	}
	return page.String()
}
