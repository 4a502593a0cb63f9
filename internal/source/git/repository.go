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

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// repository is an open clone.
type repository struct {
	*filesystem.Storage
	settings *config.Config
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
	if _, err := os.Stat(filepath.Join(own, "HEAD")); err != nil {
		return nil, fmt.Errorf("%s is not a git clone; set path to the folder that holds .git, or to a bare clone", filepath.Base(folder))
	}
	common := follow(own, "commondir", own)
	r := &repository{settings: config.New()}
	if text, err := os.ReadFile(filepath.Join(common, "config")); err == nil {
		_ = config.NewDecoder(strings.NewReader(string(text))).Decode(r.settings) // Without settings, only links are lost.
	}
	extensions := r.settings.Section("extensions")
	if extensions.Option("objectformat") == "sha256" {
		return nil, errors.New("the clone has SHA-256 hashes, which cannot be read; remove this source")
	} else if extensions.Option("refstorage") == "reftable" {
		return nil, errors.New("the clone uses reftable, which cannot be read; run `git refs migrate --ref-format=files` in it")
	}
	const openPacks = 64
	r.Storage = filesystem.NewStorageWithOptions(dotgit.NewRepositoryFilesystem(osfs.New(own), osfs.New(common)),
		cache.NewObjectLRUDefault(),
		filesystem.Options{MaxOpenDescriptors: openPacks, AlternatesFS: osfs.New(filepath.VolumeName(common) + string(filepath.Separator))})
	return r, nil
}

// follow returns the folder that a file points to, as .git and commondir do in a worktree.
func follow(folder, name, otherwise string) string {
	text, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		return otherwise
	}
	target := filepath.FromSlash(strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:")))
	if filepath.IsAbs(target) {
		return target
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

func (r *repository) references() (refs references, err error) {
	head, err := storer.ResolveReference(r, plumbing.HEAD)
	if err != nil {
		return refs, fmt.Errorf("HEAD names no commit (%w)", err)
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
			if tag, err := object.GetTag(r, hash); err == nil {
				hash = tag.Target
			}
			refs.tags[name.Short()] = hash.String()
			refs.tips = append(refs.tips, hash.String())
		}
		return nil
	})
	slices.Sort(refs.tips)
	refs.tips = append(refs.tips, head.Hash().String())
	return refs, err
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
	if err != nil || address.Host == "" || address.Scheme == "file" || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return ""
	}
	page := url.URL{Scheme: address.Scheme, Host: address.Host, Path: strings.TrimSuffix(strings.TrimRight(address.Path, "/"), ".git")}
	if page.Scheme != "http" && page.Scheme != "https" {
		page.Scheme, page.Host = "https", address.Hostname()
	}
	return page.String()
}
