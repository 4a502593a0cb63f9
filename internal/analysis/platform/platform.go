// Package platform finds an os and an arch in a builder's name and hints, or in prose. If the os or the arch is missing
// or contradictory, it stays unknown.
package platform

import (
	"cmp"
	"slices"
	"strings"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// Of returns a builder's platform. The platform's name comes from the first rule that gives a name, or else from the
// input. The os and the arch each come from the first of these that gives them: the rules in order, the builder's name,
// its tags, and the worker's description.
func Of(builder history.Builder, rules []config.PlatformRule) history.Platform {
	var given config.PlatformRule
	for _, rule := range rules {
		if rule.Builders.Match(builder.Name) {
			given.Name = cmp.Or(given.Name, rule.Name)
			given.OS = cmp.Or(given.OS, rule.OS)
			given.Arch = cmp.Or(given.Arch, rule.Arch)
		}
	}
	var found history.Platform
	var former string
	if builder.Platform == "" || builder.Platform == New("", "").Name {
		os, arch := fill(given.OS, given.Arch, builder)
		former = New(os, arch).OSArch()
		found = New(fill(os, arch, respelled(builder)))
		if !Known(found) {
			found.Name = label(builder.Name)
		} else if cloud := cloudOf(builder.Name); cloud != "" {
			found.Name = strings.Replace(found.OSArch(), history.Unknown, cloud, 1)
		}
	} else {
		found = OfName(builder.Platform)
		found.Name, former = builder.Platform, builder.Platform
	}
	found.Name = cmp.Or(given.Name, found.Name)
	if former != found.Name {
		found.Former = former
	}
	return found
}

// OfName returns the os and arch in a name, such as a builder's name or a target triple.
func OfName(name string) history.Platform {
	builder := history.Builder{Name: name}
	os, arch := fill("", "", builder)
	return New(fill(os, arch, respelled(builder)))
}

// fill takes an empty os or arch from the first of a builder's hints that tells it.
func fill(os, arch string, builder history.Builder) (filledOS, filledArch string) {
	host, cross := hostWords(builder.Name)
	hints := [][]word{host, split(strings.Join(builder.Tags, " ")), split(builder.Host)}
	if cross {
		hints[1] = nil // its tags name the target
	}
	for _, hint := range hints {
		hintedOS, hintedArch := unambiguous(hint)
		os = cmp.Or(os, hintedOS)
		arch = cmp.Or(arch, resolveArm(os, hintedArch))
	}
	return os, arch
}

// New names a platform. An empty os or arch is unknown. Without an arch, the name is the os alone.
func New(os, arch string) history.Platform {
	p := history.Platform{OS: cmp.Or(os, history.Unknown), Arch: cmp.Or(arch, history.Unknown)}
	if p.Name = p.OSArch(); p.Arch == history.Unknown && p.OS != history.Unknown {
		p.Name = p.OS
	}
	return p
}

// Known reports whether anything is known of a platform.
func Known(p history.Platform) bool { return p.OS != history.Unknown || p.Arch != history.Unknown }

// Covers reports whether narrow agrees with all that is known of wide.
func Covers(wide, narrow history.Platform) bool {
	return (wide.OS == history.Unknown || wide.OS == narrow.OS) &&
		(wide.Arch == history.Unknown || wide.Arch == narrow.Arch)
}

// hostWords drops the words that name a cross-compiler's target, as in
// "win-x-aarch64", "m68k-linux-cross" and "remote-linux-win".
func hostWords(name string) (words []word, cross bool) {
	words = split(name)
	for i, w := range words {
		last := i == len(words)-1
		switch {
		case w.text == "cross" && last:
			return slices.DeleteFunc(words, func(w word) bool { return w.arch != "" }), true
		case last:
		case w.text == "cross", w.text == "x" && words[i+1].isPlatform():
			return words[:i], true
		case w.text == "remote" && words[i+1].isPlatform():
			return slices.Delete(words, i, i+2), true
		}
	}
	return words, false
}

// unambiguous returns the os and the arch that the words name. It returns no os if they name several, and likewise no
// arch.
func unambiguous(words []word) (os, arch string) {
	var systems, arches []string
	for _, w := range words {
		systems, arches = append(systems, w.os), append(arches, w.arch)
	}
	return onlyName(systems), onlyName(arches)
}

func onlyName(names []string) string {
	found := ""
	for _, name := range names {
		isVague := slices.ContainsFunc(names, func(other string) bool { return refines(other, name) })
		if name == "" || name == found || isVague {
			continue
		}
		if found != "" {
			return ""
		}
		found = name
	}
	return found
}

var narrower = map[string]string{"linux": "android", "arm": "arm64", "x86": "x86_64", "ppc64": "ppc64le"}

// refines reports whether narrow is a kind of wide, so that naming both is no contradiction.
func refines(narrow, wide string) bool {
	return narrow != "" && narrow == narrower[wide]
}

// resolveArm reads "Arm" as arm64 on the systems that have no 32-bit Arm hosts.
func resolveArm(os, arch string) string {
	if arch == "arm" && (os == "windows" || os == "macos") {
		return "arm64"
	}
	return arch
}
