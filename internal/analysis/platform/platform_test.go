package platform

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

func TestANameTellsOnlyWhatItSays(t *testing.T) {
	for name, want := range map[string]string{
		"flang-arm64-windows-msvc":                    "windows-arm64",
		"llvm-clang-x86_64-sie-win":                   "windows-x86_64",
		"flang-aarch64-libcxx":                        "unknown-arm64",
		"lldb-arm-ubuntu":                             "linux-arm",
		"clang-armv8-quick":                           "unknown-unknown",
		"ml-opt-dev-x86-64":                           "unknown-x86_64",
		"clang-ppc64be-linux-multistage":              "linux-ppc64",
		"sanitizer-x86_64-linux-android":              "android-x86_64",
		"llvm-nvptx64-nvidia-ubuntu":                  "linux",
		"clang-solaris11-sparcv9":                     "solaris-sparc64",
		"AMD64 Windows11 Non-Debug 3.x":               "windows-x86_64",
		"PPC64LE RHEL8 3.x":                           "linux-ppc64le",
		"x86 Debian Installed with X PR":              "linux-x86",
		"ubuntu-24.04-arm":                            "linux-arm64",
		"test (macos-latest, 3.13)":                   "macos",
		"window-manager-alarm-machine":                "unknown-unknown",
		"linux-and-windows":                           "unknown-unknown",
		"cross-project-tests-sie-ubuntu":              "linux",
		"RISC-V 64-bit Ubuntu 3.x":                    "linux-riscv64",
		"Apple-BigSur-Release-AppleSilicon-WK2-Tests": "macos-arm64",
		"WinCairo-64-bit-Release-Tests":               "windows",
		"testLinuxArm64":                              "linux-arm64",
		"WindowManager":                               "unknown-unknown",
		"cross-compile-aarch64":                       "unknown-unknown",
		// A cross-compiler's target is not its host.
		"llvm-clang-win-x-aarch64":            "windows",
		"llvm-clang-ubuntu-x-aarch64-pac-ret": "linux",
		"clang-x86_64-darwin11-cross-mingw32": "macos-x86_64",
		"clang-m68k-linux-cross":              "linux",
		"lldb-remote-linux-win":               "windows",
	} {
		if got := OfName(name).Name; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestEachHalfComesFromTheFirstHintThatTellsIt(t *testing.T) {
	rules := []config.PlatformRule{{Builders: config.Globs{"lab-*"}, OS: "windows"}, {Builders: config.Globs{"lab-*"}, OS: "linux"}}
	for _, c := range []struct {
		builder history.Builder
		want    history.Platform
	}{
		{history.Builder{Name: "lab-linux-arm"}, New("windows", "arm64")},
		{history.Builder{Name: "quick", Tags: []string{"clang", "aarch64"}, Host: "Ubuntu 24.04, x86_64"}, New("linux", "arm64")},
		{history.Builder{Name: "win-x-aarch64", Tags: []string{"aarch64"}, Host: "Windows Server, x64"}, New("windows", "x86_64")},
		{history.Builder{Name: "quick", Host: "Ubuntu in Docker on a Mac"}, unknown("quick", "unknown-unknown")},
		{history.Builder{Name: "lab-1", Platform: "aws"}, unknown("aws", "")},
		{history.Builder{Name: "lab-1", Platform: "Linux ARM64"}, history.Platform{Name: "Linux ARM64", OS: "linux", Arch: "arm64"}},
	} {
		if got := Of(c.builder, rules); got != c.want {
			t.Errorf("%+v is %v, want %v", c.builder, got, c.want)
		}
	}
}

func unknown(name, former string) history.Platform {
	return history.Platform{Name: name, OS: history.Unknown, Arch: history.Unknown, Former: former}
}

func TestWithoutOSOrArchTheBuildersNameTells(t *testing.T) {
	for name, want := range map[string]string{
		"periodic-shop-main-4.10-e2e-azure-serial": "azure",
		"nightly-4.10-e2e-serial-aws-arm64":        "aws-arm64",
		"e2e-linux-gcp":                            "linux-gcp",
		"e2e-linux-arm64-gcp":                      "linux-arm64",
		"migrate-aws-to-gcp":                       "migrate-aws-to-gcp",
		"unit-tests-openmp-double":                 "openmp-double",
		"disco@B_f303xc":                           "disco@B_f303xc",
		"test (py3.12, sqlite)":                    "py3.12, sqlite",
		"test (3.12)":                              "test (3.12)",
		"Unit Tests":                               "Unit Tests",
		"--":                                       "--",
	} {
		if got := Of(history.Builder{Name: name}, nil).Name; got != want {
			t.Errorf("%s is on %s, want %s", name, got, want)
		}
	}
}

func TestOnlyLongNamesDependOnOtherBuilders(t *testing.T) {
	const long = "acme-storefront-release-branch-4.10-"
	assign := func(names ...string) (got []string) {
		builders := make([]history.BuilderRecord, len(names))
		for i, name := range names {
			builders[i].Name = name
		}
		Assign(builders, nil)
		for _, b := range builders {
			got = append(got, b.RunsOn.Name+"|"+b.RunsOn.FullName)
		}
		return got
	}
	want := []string{"red|" + long + "red-serial", "dark-blue|" + long + "dark-blue-serial", "board-a|", "board-b|"}
	if diff := cmp.Diff(want, assign(long+"red-serial", long+"dark-blue-serial", "board-a", "board-b")); diff != "" {
		t.Error(diff)
	}
	// Shortened, the first would be on the platform of the third.
	want = []string{long + "red|", "blue|" + long + "blue", "red|"}
	if diff := cmp.Diff(want, assign(long+"red", long+"blue", "red")); diff != "" {
		t.Error(diff)
	}
}

func TestASecondSystemStartsAnotherPlatform(t *testing.T) {
	want := []history.Platform{New("windows", "arm64"), New("linux", "x86_64"), New("macos", "")}
	if diff := cmp.Diff(want, List("Windows on Arm, Linux/amd64, OS X")); diff != "" {
		t.Error(diff)
	}
}

func FuzzOfName(f *testing.F) {
	f.Add("llvm-clang-win-x-aarch64 remote linux 386 cross")
	f.Fuzz(func(t *testing.T, name string) {
		for _, p := range append(List(name), OfName(name)) {
			if again := OfName(p.Name); again != p {
				t.Errorf("%q is %v, whose own name reads as %v", name, p, again)
			}
		}
	})
}
