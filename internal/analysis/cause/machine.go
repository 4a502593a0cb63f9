package cause

import (
	"slices"

	"flakeboard/internal/analysis/verdict"
)

// machineGroups returns a group for each error that belongs to the machine. Errors with one title are one group.
func machineGroups(v *verdict.Verdicts) (groups []Group) {
	s, byTitle := v.Snapshot, map[string]int{}
	for i, f := range s.Failures {
		if !v.IsMachineFault(i) {
			continue
		}
		signature := &s.Signatures[f.Signature]
		n, known := byTitle[signature.Title]
		if !known {
			n, byTitle[signature.Title], groups = len(groups), len(groups), append(groups, Group{OfMachine: true})
		}
		if groups[n].Failures = append(groups[n].Failures, int32(i)); !slices.Contains(groups[n].Keys, signature.Key) {
			groups[n].Keys = append(groups[n].Keys, signature.Key)
		}
	}
	return groups
}
