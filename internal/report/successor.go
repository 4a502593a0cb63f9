package report

import (
	"maps"
	"slices"
)

// Successor is where the page of a signature leads once its failures are grouped, or judged, in another way.
type Successor struct {
	Path string
	// Signature is nil if they are no flakes now, and Test is nil too if none of their tests has a page.
	Signature *Signature
	Test      *Test
}

func signaturePath(key string) string { return "signatures/" + key + ".html" }

// Successors lists the paths of signatures that may have had a page, and have none.
func (r *Report) Successors() []Successor {
	byKey := map[string]Successor{}
	for _, signature := range r.Signatures {
		for _, key := range signature.Aliases {
			byKey[key] = Successor{Signature: signature}
		}
	}
	// What an older release called flaky is not known, so each of its keys is kept.
	lead := func(key string, to Successor) {
		if known := byKey[key]; key != "" && known.Signature == nil && (known.Test == nil || to.Signature != nil) {
			byKey[key] = to
		}
	}
	retired := map[string][]string{}
	for _, variant := range r.History.Retired {
		retired[variant.Key] = append(retired[variant.Key], variant.FormerKey)
		lead(variant.FormerKey, Successor{})
	}
	for key, formerKeys := range retired {
		retired[key] = slices.Compact(slices.Sorted(slices.Values(formerKeys)))
	}
	for _, f := range r.History.Failures {
		variant := &r.History.Variants[f.Variant]
		if variant.FormerKey == "" && len(retired) == 0 {
			continue
		}
		to := Successor{Signature: r.signatures[f.Signature], Test: r.tests[f.Test]}
		lead(variant.FormerKey, to)
		for _, key := range retired[variant.Key] {
			lead(key, to)
		}
	}
	for _, signature := range r.Signatures {
		delete(byKey, signature.Key)
	}
	var successors []Successor
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		successor := byKey[key]
		successor.Path = signaturePath(key)
		successors = append(successors, successor)
	}
	return successors
}
