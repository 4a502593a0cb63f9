package platform

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"flakeboard/internal/history"
)

// word is one word in lower case, and what it names.
type word struct{ text, os, arch string }

func (w word) isPlatform() bool { return w.os != "" || w.arch != "" }

var systems = map[string]string{
	"linux": "linux", "ubuntu": "linux", "debian": "linux", "fedora": "linux", "rhel": "linux", "centos": "linux",
	"suse": "linux", "opensuse": "linux", "sles": "linux", "alpine": "linux", "gentoo": "linux", "raspbian": "linux",
	"archlinux": "linux", "almalinux": "linux", "rockylinux": "linux", "manylinux": "linux", "nixos": "linux",
	"wsl": "linux", "rocky": "linux", "redhat": "linux", "manjaro": "linux", "macbook": "macos", "clangcl": "windows",
	"windows": "windows", "win": "windows", "msvc": "windows", "mingw": "windows", "msys": "windows", "woa": "windows",
	"macos": "macos", "mac": "macos", "macosx": "macos", "osx": "macos", "darwin": "macos",
	"android": "android", "ios": "ios", "freebsd": "freebsd", "netbsd": "netbsd", "openbsd": "openbsd",
	"dragonfly": "dragonfly", "solaris": "solaris", "sunos": "solaris", "illumos": "illumos", "aix": "aix",
	"zos": "zos", "haiku": "haiku", "cygwin": "cygwin", "plan9": "plan9", "wasi": "wasi", "wasip": "wasi",
	"emscripten": "emscripten",
}

var arches = map[string]string{
	"x86_64": "x86_64", "amd64": "x86_64", "x64": "x86_64", "x8664": "x86_64", "intel64": "x86_64",
	"x86": "x86", "i386": "x86", "i586": "x86", "i686": "x86", "ia32": "x86",
	"arm64": "arm64", "aarch64": "arm64", "arm64e": "arm64", "woa": "arm64",
	// LLVM's "armv8" builders are 32-bit and its "armv8" workers 64-bit, so that word tells nothing.
	"arm": "arm", "arm32": "arm", "aarch32": "arm", "armhf": "arm", "armel": "arm", "armv5": "arm", "armv6": "arm",
	"armv6l": "arm", "armv7": "arm", "armv7a": "arm", "armv7l": "arm", "armv8l": "arm",
	"ppc64le": "ppc64le", "ppc64el": "ppc64le", "powerpc64le": "ppc64le",
	"ppc64": "ppc64", "ppc64be": "ppc64", "powerpc64": "ppc64",
	"s390x": "s390x", "systemz": "s390x",
	"riscv64": "riscv64", "rv64": "riscv64", "rv64gc": "riscv64", "rva20": "riscv64", "rva22": "riscv64",
	"rva23": "riscv64", "riscv32": "riscv32", "rv32": "riscv32", "loongarch64": "loongarch64",
	"loongarch": "loongarch64", "loong64": "loongarch64", "sparc64": "sparc64", "sparcv9": "sparc64", "mips": "mips",
	"mipsel": "mipsel", "mips64": "mips64", "mips64el": "mips64el", "mips64le": "mips64el", "m68k": "m68k",
	"wasm32": "wasm32", "wasm": "wasm32",
}

// pairs are the names that are written as two words.
var pairs = map[[2]string]string{
	{"x86", "64"}: "x86_64", {"arm", "64"}: "arm64", {"arm", "32"}: "arm32", {"os", "x"}: "osx", {"z", "os"}: "zos",
	{"apple", "silicon"}: "arm64", {"red", "hat"}: "rhel", {"linux", "386"}: "linux i386",
	{"windows", "386"}: "windows i386", {"freebsd", "386"}: "freebsd i386",
	{"04", "arm"}: "arm64", // GitHub's ubuntu-24.04-arm
}

func split(text string) []word {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	fields := strings.FieldsFunc(strings.ToLower(text), isSeparator)
	words := make([]word, 0, len(fields))
	for i := 0; i < len(fields); i++ {
		spelt := fields[i]
		if i+1 < len(fields) {
			if joined, ok := pairs[[2]string{spelt, fields[i+1]}]; ok {
				spelt = joined
				i++
			}
		}
		for name := range strings.FieldsSeq(spelt) {
			words = append(words, word{text: name, os: systemOf(name), arch: arches[name]})
		}
	}
	return words
}

// systemOf allows for a version after the name, as in "windows11".
func systemOf(name string) string {
	return cmp.Or(systems[name], systems[strings.TrimRight(name, "0123456789")])
}

// spellings are the names that split cannot read. They are not used for prose, where a word such as "Sequoia" may mean
// anything.
var spellings = []struct {
	pattern *regexp.Regexp
	means   string
}{
	{regexp.MustCompile(`([a-z]{2})([A-Z][a-z])`), "$1 $2"},
	{regexp.MustCompile(`(?i)risc[-_ ]?v[-_ ]?(32|64)`), " riscv$1 "},
	{regexp.MustCompile(`(?i)\b(mojave|big[- ]?sur|monterey|ventura|sonoma|sequoia|tahoe)\b`), "macos"},
	// These are not cross-compilers.
	{regexp.MustCompile(`(?i)cross[-_ ](project|repo|version|language|browser|platform)`), "$1"},
}

// respelled takes apart names such as "WinCairo" and "RISC-V 64". It only adds to what the plain reading tells.
func respelled(builder history.Builder) history.Builder {
	for _, spelling := range spellings {
		builder.Name = spelling.pattern.ReplaceAllString(builder.Name, spelling.means)
	}
	return builder
}
