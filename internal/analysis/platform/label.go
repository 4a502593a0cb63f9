package platform

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// maxLabel is the longest name that is left as it is, whatever the other builders are called.
const maxLabel = 32

var (
	// clouds are names of cloud providers. Like an os, a cloud says where a job runs.
	clouds = strings.Fields(`aws azure gcp gce gke aks eks alibaba ibmcloud powervs openstack vsphere ovirt libvirt
		nutanix metal baremetal`)
	// jobWords say what a builder does or when it runs, but not where it runs.
	jobWords = strings.Fields(`ci test tests testing unit unittest unittests integration regression e2e full check
		build builder job run periodic nightly daily weekly`)
	// labelWord keeps a version such as 4.10 in one piece.
	labelWord = regexp.MustCompile(`[\pL\pN]+(?:\.\pN+)*`)
)

// Assign gives each builder its platform.
func Assign(builders []history.BuilderRecord, rules []config.PlatformRule) {
	var long []*history.Platform
	taken := map[string]bool{}
	for i := range builders {
		b := &builders[i]
		b.RunsOn = Of(b.Builder, rules)
		taken[b.RunsOn.Name] = true
		if len(b.RunsOn.Name) > maxLabel && b.RunsOn.Name == label(b.Name) && b.Platform == "" {
			long = append(long, &b.RunsOn)
		}
	}
	leading, trailing := sharedEnds(long)
	for _, p := range long {
		if short := withoutEnds(p.Name, leading, trailing); !taken[short] {
			p.FullName, p.Name = p.Name, short
		}
	}
}

// label names the platform of a builder whose os and arch are unknown. It depends on no other builder.
func label(builder string) string {
	if cloud := cloudOf(builder); cloud != "" {
		return cloud
	}
	words := labelWord.FindAllString(strings.ToLower(builder), -1)
	tells := func(word string) bool { return !slices.Contains(jobWords, word) }
	leading := slices.IndexFunc(words, tells)
	slices.Reverse(words)
	return withoutEnds(builder, leading, slices.IndexFunc(words, tells))
}

// cloudOf returns the cloud that a builder's name holds, unless it holds several.
func cloudOf(builder string) string {
	words := labelWord.FindAllString(strings.ToLower(builder), -1)
	return onlyName(slices.DeleteFunc(words, func(word string) bool { return !slices.Contains(clouds, word) }))
}

// sharedEnds counts the words with which all the names begin, and those with which they end.
func sharedEnds(platforms []*history.Platform) (leading, trailing int) {
	names := make([][]string, len(platforms))
	for i, p := range platforms {
		names[i] = labelWord.FindAllString(p.Name, -1)
	}
	leading = sharedStart(names)
	for _, words := range names {
		slices.Reverse(words)
	}
	return leading, sharedStart(names)
}

func sharedStart(names [][]string) (n int) {
	differs := func(words []string) bool { return n == len(words) || words[n] != names[0][n] }
	for len(names) > 0 && !slices.ContainsFunc(names, differs) {
		n++
	}
	return n
}

// withoutEnds drops leading and trailing words from a name, unless no letter would remain.
func withoutEnds(name string, leading, trailing int) string {
	words := labelWord.FindAllStringIndex(name, -1)
	if leading+trailing <= 0 || leading+trailing >= len(words) {
		return name
	}
	rest := name[words[leading][0]:words[len(words)-1-trailing][1]]
	if !strings.ContainsFunc(rest, unicode.IsLetter) {
		return name
	}
	return strings.NewReplacer("(", "", ")", "", "[", "", "]", "").Replace(rest)
}
