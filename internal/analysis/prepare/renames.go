package prepare

import (
	"cmp"

	"flakeboard/internal/analysis/correction"
	"flakeboard/internal/analysis/rename"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// joinRenamedTests gives one history to the old and the new name of each test that was clearly renamed.
// A [[test]] with `was` lists all the earlier names of its test, and `was = []` keeps a test apart from every other.
func joinRenamedTests(s *history.Snapshot, rules []config.TestRule) {
	var hasListedNames map[string]bool
	s.KeptApart, hasListedNames = correction.Overruled(s, rules)
	mainBranches := make([]string, len(s.Builders))
	for id, builder := range s.Builders {
		mainBranches[id] = CommonestBranch(s.Builds[builder.First:builder.End])
	}
	renamings := map[string]*history.Renaming{}
	for _, found := range rename.Detect(s, mainBranches) {
		if old := s.Tests[found.Old]; !s.KeptApart[old] && !s.KeptApart[found.To] && !hasListedNames[found.To] {
			renamings[old] = &found.Renaming
		}
	}
	if len(renamings) == 0 {
		return
	}
	earlier := len(s.FormerNames)
	present := presentNames(renamings)
	// Rename lists the former names in the order of their tests.
	number := int32(earlier)
	for test, name := range s.Tests {
		if cmp.Or(present[name], name) != name {
			number++
			for i, end := s.FailuresOf(history.TestID(test)); i < end; i++ {
				s.Failures[i].FormerName = number
			}
		}
	}
	s.Rename(func(name string) string { return cmp.Or(present[name], name) })
	for i := earlier; i < len(s.FormerNames); i++ {
		s.FormerNames[i].Detected = renamings[s.FormerNames[i].Name]
	}
}

// presentNames follows each chain of renames once, from its oldest name. For a to b to c, both a and b give c.
func presentNames(renamings map[string]*history.Renaming) map[string]string {
	present, isLater := map[string]string{}, map[string]bool{}
	for _, renaming := range renamings {
		isLater[renaming.To] = true
	}
	for name := range renamings {
		if isLater[name] {
			continue
		}
		var chain []string
		for ; renamings[name] != nil; name = renamings[name].To {
			chain = append(chain, name)
		}
		for _, old := range chain {
			present[old] = name
		}
	}
	return present
}
