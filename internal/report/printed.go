package report

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

// Printed gives what the failures of each signature have printed.
type Printed struct {
	report *Report
	// outputs is indexed by SignatureID.
	outputs [][]store.KeptOutput
	// Sampled means that the store has more outputs than these.
	Sampled bool
}

// Printed chooses about so many of the kept outputs: the newest of each variant, and then older ones.
// It gives nothing where site.toml keeps output off the site.
func (r *Report) Printed(most int) (*Printed, error) {
	p := &Printed{report: r, outputs: make([][]store.KeptOutput, len(r.History.Signatures))}
	if !r.Config.FailureOutput.Publish {
		return p, nil
	}
	all, err := r.store.KeptOutputs()
	all = slices.Clone(all)
	slices.SortFunc(all, func(a, b store.KeptOutput) int {
		if a.Variant != b.Variant {
			return cmp.Compare(a.Variant, b.Variant)
		}
		return cmp.Or(cmp.Compare(r.StartOf(b.Build), r.StartOf(a.Build)), cmp.Compare(a.Build, b.Build),
			cmp.Compare(a.Test, b.Test))
	})
	var byAge [][]store.KeptOutput
	age := 0
	for i, kept := range all {
		if age++; i == 0 || kept.Variant != all[i-1].Variant {
			age = 0
		}
		if age == len(byAge) {
			byAge = append(byAge, nil)
		}
		byAge[age] = append(byAge[age], kept)
	}
	for age, outputs := range byAge {
		if most -= len(outputs); age > 0 && most < 0 {
			p.Sampled = true
			break
		}
		p.add(outputs)
	}
	return p, err
}

func (p *Printed) add(outputs []store.KeptOutput) {
	s := p.report.History
	for _, kept := range outputs {
		// A test that failed in several steps of a build has one failure, and the output of each.
		if failure, ok := s.FailureIn(kept.Test, kept.Build); ok {
			id := s.Failures[failure].Signature
			p.outputs[id] = append(p.outputs[id], kept)
		}
	}
}

// Each visits a signature's title, the error lines of all its failures, and its whole outputs.
func (p *Printed) Each(id history.SignatureID, record *SignatureRecord, visit func(string)) error {
	r := p.report
	if !r.Config.FailureOutput.Publish {
		return nil
	}
	masked := func(text string) { visit(r.masker.Mask(text)) }
	masked(signature.WithValues(record.Title))
	for _, variant := range record.variants {
		masked(signature.WithValues(r.History.Variants[variant].Lines))
	}
	return r.store.ReadOutputs(p.outputs[id], masked)
}
