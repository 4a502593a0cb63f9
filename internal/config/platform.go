package config

import "strings"

var (
	systems = strings.Fields(`linux windows macos android ios freebsd netbsd openbsd dragonfly solaris illumos aix zos
		cygwin fuchsia haiku hurd plan9 wasi emscripten unknown`)
	architectures = strings.Fields(`x86_64 arm64 arm x86 ppc64le ppc64 ppc s390x riscv64 riscv32 mips64 mips64el mips mipsel
		sparc64 sparc loongarch64 hexagon m68k ve wasm32 unknown`)

	platformSynonyms = map[string]string{
		"win": "windows", "win32": "windows", "win64": "windows", "mac": "macos", "osx": "macos", "darwin": "macos",
		"ubuntu": "linux", "debian": "linux", "fedora": "linux", "rhel": "linux", "alpine": "linux",
		"amd64": "x86_64", "x64": "x86_64", "aarch64": "arm64", "armv8": "arm64", "armv7": "arm", "arm32": "arm",
		"i386": "x86", "i686": "x86", "386": "x86", "powerpc": "ppc", "systemz": "s390x", "riscv": "riscv64",
	}
)

func readPlatform(t table) PlatformRule {
	t.allow(platformKind)
	rule := PlatformRule{
		Builders: t.globs("builders"),
		OS:       t.choice("os", systems, platformSynonyms),
		Arch:     t.choice("arch", architectures, platformSynonyms),
	}
	if len(rule.Builders) == 0 {
		t.fail("builders", `a [[platform]] needs the builders that it describes, as in builders = ["woa-*"]`)
	}
	if rule.OS == "" && rule.Arch == "" {
		t.fail("os", `a [[platform]] needs os, arch or both, as in os = "windows"`)
	}
	return rule
}
