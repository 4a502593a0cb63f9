package cause

import (
	"flakeboard/internal/history"
)

// maxReportedTests is the most that an issue about one flake names. One with more is a list of flakes.
const maxReportedTests = 10

// reportedAlike gives each part those whose tests an issue names beside its own, and whose
// failures mostly have the same weak signature. Alone, such a signature says too little.
func reportedAlike(s *history.Snapshot, parts []*part, reported [][]history.TestID) map[*part][]*part {
	ofTest, usual := map[history.TestID][]*part{}, map[*part]history.SignatureID{}
	for _, p := range parts {
		counts := map[history.SignatureID]int{}
		for _, i := range p.failures {
			counts[s.Failures[i].Signature]++
		}
		for id, n := range counts {
			if 2*n > len(p.failures) && s.Signatures[id].Weak && !s.Signatures[id].Blank {
				ofTest[p.test], usual[p] = append(ofTest[p.test], p), id
			}
		}
	}
	alike := map[*part][]*part{}
	for _, tests := range reported {
		var named []*part
		for i := 0; i < len(tests) && len(tests) <= maxReportedTests; i++ {
			named = append(named, ofTest[tests[i]]...)
		}
		for _, a := range named {
			for _, b := range named {
				if usual[a] == usual[b] {
					alike[a] = append(alike[a], b)
				}
			}
		}
	}
	return alike
}
