package platform

import (
	"slices"
	"strings"
	"unicode"

	"flakeboard/internal/history"
)

// fillers stand between the words of one platform, as in "Windows 11 on Arm" and "x86_64-unknown-linux-gnu".
var fillers = []string{"on", "server", "pro", "lts", "bit", "gnu", "musl", "unknown", "pc", "apple", "sun", "ibm",
	"w64", "latest", "gnueabihf"}

// IsName reports whether text names a platform and nothing else, as "Solaris/sparcv9" and "ubuntu-22.04" do.
func IsName(text string) bool {
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyz") == "" { // most words of prose
		return systems[text] != "" || arches[text] != ""
	}
	words := split(text)
	words = slices.DeleteFunc(words, func(w word) bool { return !w.isPlatform() && w.isFiller() })
	return len(words) > 0 && !slices.ContainsFunc(words, func(w word) bool { return !w.isPlatform() })
}

// IsFiller reports whether text can stand between the words of one platform.
func IsFiller(text string) bool {
	return !slices.ContainsFunc(split(text), func(w word) bool { return !w.isFiller() })
}

func (w word) isFiller() bool {
	return slices.Contains(fillers, w.text) || strings.TrimFunc(w.text, unicode.IsDigit) == ""
}

// List reads a run of names such as "Windows on Arm" or "x64 Linux/macOS". A second os or arch starts another platform.
func List(text string) []history.Platform {
	var list []history.Platform
	var os, arch string
	for _, w := range split(text) {
		if conflict(os, w.os) || conflict(arch, w.arch) {
			list = append(list, New(os, resolveArm(os, arch)))
			os, arch = "", ""
		}
		os, arch = onlyName([]string{os, w.os}), onlyName([]string{arch, w.arch})
	}
	if os != "" || arch != "" {
		list = append(list, New(os, resolveArm(os, arch)))
	}
	return list
}

func conflict(a, b string) bool { return a != "" && b != "" && onlyName([]string{a, b}) == "" }
