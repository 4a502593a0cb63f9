package config

import "flakeboard/internal/text/tomlfile"

// GitSource reads commits and file names from a clone. It has no builds.
const GitSource SourceType = "git"

// Git holds the keys that only a git source has.
type Git struct {
	// Clone is the folder of a clone, a worktree or a bare repository.
	Clone string `toml:"path"`
}

func (s *Source) readGit(t tomlfile.Table) {
	t.Decode(s, &s.Git)
	if s.Clone == "" {
		t.Fail("path", `a git source needs the folder of a clone, as in path = "../project"`)
	}
	s.Clone = resolve(t, s.Clone)
}
