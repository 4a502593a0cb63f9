package sample

import "slices"

// The scenario's tests, by their place in scenarioTests.
const (
	crashingReduction uint = iota
	crashingAssociation
	crashingOperator
	fixedTest
	unfixedTest
	untrackedTest
	newTest
	worseTest
	betterTest
	returnedTest
	disabledTest
	maskedTest
	workerTest
	quietTest
	revertedTest
	secondRevertedTest
	brokenTest
	streakTest
	frequentTest
	firstCacheTest
	secondCacheTest
	thirdCacheTest
	firstSickTest
	secondSickTest
	thirdSickTest
	weeklyTest
	nightTest
	sundayTest
	loadTest
	creepingTest
	oldNameTest
	newNameTest
	brieflyBrokenTest
	firstDependentTest
	secondDependentTest
	preMergeTest
)

var scenarioTests = []string{
	crashingReduction:   "Fortran :: Lower/OpenMP/reduction-kinds.f90",
	crashingAssociation: "Fortran :: Semantics/OpenMP/loop-binding.f90",
	crashingOperator:    "Fortran :: Parser/OpenMP/user-operator.f90",
	fixedTest:           "Linker :: ELF/parallel-relocations.s",
	unfixedTest:         "Debugger :: Threads/step-over-exit.test",
	untrackedTest:       "Runtime :: Threads/pool-shutdown.cpp",
	newTest:             "Optimizer :: Transforms/Inline/cost-cache.ir",
	worseTest:           "Debugger :: Remote/attach-by-name.test",
	betterTest:          "Linker :: LTO/cache-pruning.s",
	returnedTest:        "Backend :: Schedule/tie-breaking.ir",
	disabledTest:        "Runtime :: Signals/alarm-during-read.cpp",
	maskedTest:          "Debugger :: Breakpoints/shared-library-reload.test",
	workerTest:          "Runtime :: Memory/huge-pages.cpp",
	quietTest:           "Backend :: DebugInfo/type-units.ir",
	revertedTest:        "Optimizer :: Transforms/Vectorize/masked-store.ir",
	secondRevertedTest:  "Optimizer :: Transforms/Vectorize/masked-load.ir",
	brokenTest:          "Linker :: COFF/long-section-names.s",
	streakTest:          "Debugger :: Remote/listen-on-port.test",
	frequentTest:        "Backend :: Select/random-patterns.ir",
	firstCacheTest:      "Fortran :: Driver/module-cache-read.f90",
	secondCacheTest:     "Fortran :: Semantics/use-cached-module.f90",
	thirdCacheTest:      "Optimizer :: Analysis/cached-summary.ir",
	firstSickTest:       "Linker :: COFF/import-library.s",
	secondSickTest:      "Linker :: COFF/pdb-types.s",
	thirdSickTest:       "Linker :: COFF/incremental.s",
	weeklyTest:          "Backend :: RegAlloc/spill-vectors.ir",
	nightTest:           "Runtime :: IO/scratch-files.cpp",
	sundayTest:          "Debugger :: Remote/fetch-symbols.test",
	loadTest:            "Runtime :: Threads/timer-deadline.cpp",
	creepingTest:        "Linker :: LTO/whole-program.s",
	oldNameTest:         "Linker :: COFF/exports.s",
	newNameTest:         "Linker :: COFF/exports-ordinal.s",
	brieflyBrokenTest:   "Fortran :: Lower/finalize-result.f90",
	firstDependentTest:  "Linker :: ELF/compressed-sections.s",
	secondDependentTest: "Backend :: DebugInfo/compressed-strings.ir",
	preMergeTest:        "Runtime :: IO/pipe-close.cpp",
}

// When the events of the scenario came, in days before now.
const (
	fixedDays    = 38
	unfixedDays  = 24
	disabledDays = 30
	maskedDays   = 27
	brokenDays   = 1.4
	silentDays   = 9
	outageDays   = 16.5
	rebuildDays  = 20
)

func (f *Farm) addScenario() {
	f.scenario = slices.Concat(scenarioFaults(), f.untidyFaults(), []*fault{dependencyBreak(), preMergeFlake()})
	for _, planted := range f.scenario {
		f.add(planted)
	}
	f.setStatus(armLinux, daysAgo(outageDays), 3, diskFull)
	f.setStatus(fastLinux, daysAgo(2), 1, workerBroken)
	f.setStatus(fastLinux, daysAgo(4), 1, cancelled)
	f.setStatus(armMac, f.start, 4, logsPruned)
}

func flake(id uint, where scope, mode failureMode, phases ...phase) *fault {
	return &fault{cause: Flake, tests: []uint{id}, where: where, mode: mode, phases: phases}
}

func scenarioFaults() []*fault {
	linuxX86, linuxArm := onPlatform(linux, "x86_64"), onPlatform(linux, "aarch64")
	namesRetries := func(b *builder) bool { return b.os == linux && !b.succinct }
	sanitized := func(b *builder) bool { return b.sanitized }
	return []*fault{
		// Flakes that have an issue.
		{cause: Flake, tests: []uint{crashingReduction, crashingAssociation, crashingOperator},
			where: onPlatform(windows, "arm64"), mode: crashIn("DirectiveScope::resolve"),
			phases: []phase{{rate: 0.05}}},
		flake(fixedTest, linuxX86, crashIn("RelocationScanner::scanSection"),
			phase{rate: 0.05}, phase{from: daysAgo(fixedDays)}),
		flake(unfixedTest, onOS(macOS), expects("stop reason = step over"), phase{rate: 0.08}),
		flake(disabledTest, onOS(macOS, windows), failureMode{form: hang},
			phase{rate: 0.05}, phase{from: daysAgo(disabledDays), disabled: true}),
		flake(maskedTest, namesRetries, expects("1 location added to breakpoint 1"),
			phase{rate: 0.025}, phase{from: daysAgo(maskedDays), rate: 0.025, retried: true}),
		flake(quietTest, linuxArm, expects("DW_AT_signature (0x5d1c)"), phase{rate: 0.07}, phase{from: daysAgo(28)}),

		// Flakes that have none.
		{cause: Flake, tests: []uint{workerTest}, where: onBuilder(fastLinux),
			only: func(b *build) bool { return b.worker == 1 },
			mode: prints("mmap of a huge page failed: Cannot allocate memory"), phases: []phase{{rate: 0.09}}},
		flake(untrackedTest, sanitized, failureMode{form: useAfterFree, function: "WorkQueue::drain"},
			phase{rate: 0.09}),
		flake(newTest, onOS(linux),
			failureMode{assertion, "CostCache::lookup", `Entry.Epoch == Epoch && "stale inline cost"`},
			phase{from: daysAgo(6), rate: 0.11, subject: "[Optimizer] Cache inline costs across threads"}),
		flake(worseTest, linuxX86, prints("attach failed: connection refused by the debug server"),
			phase{rate: 0.012},
			phase{from: daysAgo(11), rate: 0.13, subject: "[Debugger] Attach without waiting for the server"}),
		flake(betterTest, onPlatform(windows, "x86_64"), prints("cannot rename the cache entry: Permission denied"),
			phase{rate: 0.24}, phase{from: daysAgo(18), rate: 0.05}),
		flake(returnedTest, linuxArm, expects("ldp x8, x9, [sp, #16]"),
			phase{rate: 0.11}, phase{from: daysAgo(58)}, phase{from: daysAgo(9), rate: 0.13}),

		// The first regression lands, is reverted, lands again with the same bug, and is fixed.
		{cause: Regression, tests: []uint{revertedTest, secondRevertedTest}, where: everywhere,
			mode: failureMode{assertion, "MaskBuilder::widen",
				`Mask.size() == Lanes && "mask does not cover the vector"`},
			phases: []phase{
				{from: daysAgo(8.3), rate: 1}, {from: daysAgo(8)}, {from: daysAgo(7.1), rate: 1}, {from: daysAgo(6.7)},
			}},
		{cause: Regression, tests: []uint{brokenTest}, where: onOS(windows),
			mode:   expects("Name: .debug_str_offsets"),
			phases: []phase{{from: daysAgo(brokenDays), rate: 1, subject: "[Linker] Share one string table (#535)"}}},
	}
}

// setStatus gives another status to a builder's next few ordinary builds from a moment on.
func (f *Farm) setStatus(builder int, from int64, count int, to status) {
	if builder >= len(f.builders) || from < f.start {
		return
	}
	for _, index := range f.builders[builder].builds {
		if b := &f.builds[index]; count > 0 && b.start >= from && b.status == completed {
			b.status = to
			count--
		}
	}
}

// rebuildAfterFlake has somebody press "Rebuild" on a red build, and get a green one.
func (f *Farm) rebuildAfterFlake(b *builder, from int64) {
	for number := 1; number < len(b.builds); number++ {
		red, next := &f.builds[b.builds[number-1]], &f.builds[b.builds[number]]
		if red.start < from || red.status != completed || next.status != completed || !f.run(red).red() {
			continue
		}
		again := *next
		if again.commit = red.commit; !f.run(&again).red() {
			*next = again
			return
		}
	}
}
