package results

import "flakeboard/internal/history"

// batch holds results whose order does not matter, so that their names can be looked up together.
type batch struct {
	// expected follows the test that was found last. Logs often keep their order, which spares the look-up.
	expected testID
	size     int
	names    [history.FindBatch][]byte
	outcomes [history.FindBatch]outcome
}

// add records a result that is no failure, at the latest by the next flush.
func (b *batch) add(r *run, name []byte, result outcome) {
	if names := r.file.names; int(b.expected) < names.Len() && names.Name(b.expected) == string(name) {
		r.record(b.expected, result, nil)
		b.expected++
		return
	}
	b.names[b.size] = append(b.names[b.size][:0], name...)
	b.outcomes[b.size] = result
	if b.size++; b.size == len(b.names) {
		b.flush(r)
	}
}

func (b *batch) flush(r *run) {
	tests := r.file.names.FindAll(b.names[:b.size])
	for i, test := range tests[:b.size] {
		if test == history.NoNumber {
			test = r.newID(b.names[i])
		}
		r.record(test, b.outcomes[i], nil)
		b.expected = test + 1
	}
	b.size = 0
}
