package check

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/secret"
)

// Folder is where a site has the files of its index.
const Folder = "data/gate/"

// settings are the parts of site.toml that a gate needs, and that are safe to publish.
type settings struct {
	BaseURL   string
	Check     config.Check
	Verdicts  []config.VerdictRule
	Tests     []config.TestRule
	Platforms []config.PlatformRule
	// HasMasks means that site.toml has mask patterns. A pattern can be a secret itself, so none is published.
	HasMasks bool
	// HasMaskedNames means that a mask has matched a test's name.
	HasMaskedNames bool
}

// Publish returns the files that a gate reads from a site, by their name in Folder.
func Publish(r *report.Core) (map[string][]byte, error) {
	newProfile := signature.NewProfile
	if !r.Config.FailureOutput.Publish {
		newProfile = signature.NewHashedProfile
	}
	masker := r.Config.Masker()
	x, err := newIndexer(r, func(samples []signature.Sample) signature.Profile {
		return newProfile(maskSamples(samples, masker))
	})
	if err != nil {
		return nil, err
	}
	published := publishedSettings(r.Config)
	published.HasMaskedNames = slices.ContainsFunc(r.History.Tests, func(name string) bool { return strings.Contains(name, secret.Mark) })
	return x.encode(published, func(s *shard) {
		for i := range s.Tests {
			s.Tests[i].Overruled = masker.Mask(s.Tests[i].Overruled)
		}
		visit(s, func(s *history.Signature) { s.Title = masker.Mask(s.Title) })
		if !r.Config.FailureOutput.Publish {
			visit(s, func(p *signature.Profile) { *p = p.WithoutText() })
			visit(s, func(s *history.Signature) {
				if !signature.IsUnrecorded(*s) {
					s.Title = "signature " + s.Key
				}
			})
		}
	})
}

// maskSamples masks the stored error lines again, because a mask may have been added after they were stored.
// Whole outputs are already masked when they are read.
func maskSamples(samples []signature.Sample, masker *secret.Masker) []signature.Sample {
	samples = slices.Clone(samples)
	masked := map[*history.Variant]*history.Variant{}
	for i, sample := range samples {
		if masked[sample.Variant] == nil {
			v := *sample.Variant
			v.Title, v.Lines = masker.Mask(v.Title), masker.Mask(v.Lines)
			v.Message = min(v.Message, strings.Count(v.Lines, "\n")) // One secret may span several lines.
			masked[sample.Variant] = &v
		}
		samples[i].Variant = masked[sample.Variant]
	}
	return samples
}

func publishedSettings(site *config.Config) settings {
	s := settings{
		BaseURL: site.BaseURL, Check: site.Check, Verdicts: slices.Clone(site.Verdicts), Platforms: site.Platforms,
		HasMasks: len(site.FailureOutput.Mask) > 0,
	}
	masker := site.Masker()
	for _, rule := range site.Tests {
		if rule.Ignore != nil {
			s.Tests = append(s.Tests, config.TestRule{Name: masker.MaskName(rule.Name), Ignore: rule.Ignore})
		}
	}
	for i := range s.Verdicts {
		rule := &s.Verdicts[i]
		rule.Why, rule.Tests = masker.Mask(rule.Why), slices.Clone(rule.Tests)
		for j, name := range rule.Tests {
			rule.Tests[j] = masker.MaskName(name)
		}
		if rule.Output == nil {
			continue
		}
		// Without its backslashes, a pattern such as db1\.corp shows the text that a mask would hide.
		text := regexp.MustCompile(`\\(\W)`).ReplaceAllString(rule.Output.String(), "$1")
		if !site.FailureOutput.Publish || masker.Mask(text) != text {
			withholdPattern(rule)
		}
	}
	return s
}

// withholdPattern removes a rule's output pattern in the strict direction. A rule that excuses failures then fits no
// output, and a rule that stops them fits every output.
func withholdPattern(rule *config.VerdictRule) {
	if verdict.Named(rule.Is) == verdict.Flaky {
		rule.Output = regexp.MustCompile(`\b\B`)
		return
	}
	rule.Output = nil
	rule.Why += " (the site does not publish this rule's output pattern, so the rule applies to any output)"
}
