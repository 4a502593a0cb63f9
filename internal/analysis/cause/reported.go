package cause

import "flakeboard/internal/history"

// reportedAlike maps each part to the parts that it can join because of an issue. The issue must name the tests of
// both parts, and most failures of both must have the same weak signature, such as a timeout. Without the issue,
// a weak signature is too little evidence.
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
