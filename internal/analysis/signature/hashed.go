package signature

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// NewHashedProfile is NewProfile for a site that publishes no output. The profile holds one hash for each failure, and
// no word of it. So it is stricter: a fresh failure matches only if it repeats a recorded failure's errors line by line.
func NewHashedProfile(samples []Sample) Profile {
	p := Profile{Basis: samples[0].Variant.Basis}
	hasOutput := slices.ContainsFunc(samples, func(s Sample) bool { return s.Output != "" })
	for _, s := range samples {
		if !slices.Contains(p.Keys, s.Variant.Key) && len(p.Keys) < maxAliases {
			p.Keys = append(p.Keys, s.Variant.Key)
		}
		if !slices.Contains(p.Kinds, s.Kind) {
			p.Kinds = append(p.Kinds, s.Kind)
		}
		if s.Output != "" {
			r := readOutput(s.Test, s.Output)
			p.Hashes = append(p.Hashes, hashFailure(s.Variant.Extract, s.Numbers, r.errorLines()))
		} else if !hasOutput {
			p.Hashes = append(p.Hashes, hashFailure(s.Variant.Extract, s.Numbers, nil))
		}
	}
	slices.Sort(p.Hashes)
	p.Hashes = slices.Compact(p.Hashes)
	return p
}

// WithoutText returns the fields of a profile that hold no output. Only a hashed profile still matches failures then.
func (p *Profile) WithoutText() Profile {
	return Profile{Basis: p.Basis, Keys: p.Keys, Kinds: p.Kinds, Hashes: append([]string{"none"}, p.Hashes...)}
}

func (p *Profile) isHashed() bool { return len(p.Hashes) > 0 }

// hashedDifference is Difference for a hashed profile.
func (p *Profile) hashedDifference(f Fresh) string {
	for _, lines := range [][]string{f.errorLines(), nil} {
		if slices.Contains(p.Hashes, hashFailure(f.Extract, f.Numbers, lines)) {
			return ""
		}
	}
	return "its output is not exactly that of a recorded failure, and the site publishes no output to compare"
}

func hashFailure(extract history.Extract, numbers string, lines []string) string {
	sum := sha256.Sum256([]byte(strings.Join(append([]string{extract.Lines, numbers}, lines...), "\x00")))
	return hex.EncodeToString(sum[:8])
}
