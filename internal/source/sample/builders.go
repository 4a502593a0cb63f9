package sample

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"
)

const (
	linux   = "linux"
	windows = "windows"
	macOS   = "macos"
)

// model is a kind of builder. A large farm has several builders of each.
type model struct {
	// name ends with the architecture and the system.
	name, host string
	// pace is its builds a day, as a multiple of the farm's mean.
	pace    float64
	minutes int
	workers int
	// suites are those that it runs; with none, it runs all.
	suites []string
	// succinct builders run lit -sv, which names no passes.
	succinct bool
	// stripped builders print stacks without symbols.
	stripped  bool
	sanitized bool
	try       bool
}

// The places in models of the builders that the scenario names.
const (
	fortranOnArm = iota
	fastLinux
	armLinux
	x86Windows
	armMac
	_
	_
	_
	s390xLinux
	_
	// weeklyLinux follows the models, and a large farm has only one.
	weeklyLinux
)

var models = []model{
	{name: "fortran-arm64-windows", host: "Windows 11 on Arm", pace: 1.2, minutes: 95, workers: 1,
		suites: []string{"Fortran", "Optimizer"}, stripped: true},
	{name: "kiln-x86_64-linux", host: "Debian 13 x86_64", pace: 2, minutes: 24, workers: 3},
	{name: "kiln-aarch64-linux", host: "Ubuntu 24.04 aarch64", pace: 1.3, minutes: 48, workers: 2},
	{name: "kiln-x86_64-windows", host: "Windows Server 2022 x64", pace: 1, minutes: 70, workers: 2},
	{name: "kiln-arm64-macos", host: "macOS 15 arm64", pace: 0.9, minutes: 55, workers: 1},
	{name: "sanitizer-x86_64-linux", host: "Debian 13 x86_64", pace: 0.7, minutes: 140, workers: 1, sanitized: true},
	{name: "premerge-x86_64-linux", host: "Debian 13 x86_64", pace: 1, minutes: 26, workers: 2, try: true},
	{name: "kiln-ppc64le-linux", host: "RHEL 9 ppc64le", pace: 0.8, minutes: 80, workers: 1, succinct: true},
	{name: "kiln-s390x-linux", host: "Ubuntu 24.04 s390x", pace: 0.6, minutes: 65, workers: 1, succinct: true},
	{name: "kiln-riscv64-linux", host: "Debian 13 riscv64", pace: 0.5, minutes: 210, workers: 1,
		suites: []string{"Optimizer", "Backend", "Linker"}},
}

type builder struct {
	model
	os, arch string
	// index is the API's id less one.
	index int
	// builds index Farm.builds. A build's number is its place here plus one.
	builds []int
	// discovers holds the tests of its suites, and supports those that it does not skip.
	discovers, supports *bitset.BitSet
	flakes              []*fault
}

const skippedShare = 0.06

func (f *Farm) makeBuilders() {
	size := uint(len(f.tests.all))
	for index := range f.options.Builders {
		b := &builder{model: models[index%len(models)], index: index}
		if index == weeklyLinux {
			b.model = model{name: "weekly-loongarch64-linux", host: "Debian 13 loongarch64", minutes: 400, workers: 1}
		}
		b.discovers, b.supports = bitset.New(size), bitset.New(size)
		words := strings.Split(b.name, "-")
		b.arch, b.os = words[1], words[2]
		if round := index / len(models); round > 0 && index != weeklyLinux {
			b.name = fmt.Sprintf("%s-config%d", b.name, round+1)
		}
		r := f.random(forSkips, index)
		for id, t := range f.tests.all {
			b.discovers.SetTo(uint(id), b.suites == nil || slices.Contains(b.suites, t.suite.name))
			b.supports.SetTo(uint(id), id < len(scenarioTests) || r.Float64() >= skippedShare)
		}
		f.builders = append(f.builders, b)
	}
}

const maxWorkers = 4

func (b *build) workerName() string {
	index := b.builder.index
	number := index/len(models)*100 + index%len(models)*maxWorkers + b.worker + 1
	return fmt.Sprintf("%s-%s-%02d", b.builder.os, b.builder.arch, number)
}

func (b *builder) tags() []string {
	if b.try {
		return []string{"kiln", "premerge"}
	}
	return []string{"kiln"}
}

// scope chooses builders.
type scope func(*builder) bool

func everywhere(*builder) bool { return true }

func onOS(systems ...string) scope {
	return func(b *builder) bool { return slices.Contains(systems, b.os) }
}

func onPlatform(os, arch string) scope {
	return func(b *builder) bool { return b.os == os && b.arch == arch }
}

func onBuilder(index int) scope { return func(b *builder) bool { return b.index == index } }
