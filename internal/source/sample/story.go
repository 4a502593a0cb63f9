package sample

import "slices"

// The story's tests, by their place in storyTests.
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
	revertedTwin
	brokenTest
)

var storyTests = []string{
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
	revertedTwin:        "Optimizer :: Transforms/Vectorize/masked-load.ir",
	brokenTest:          "Linker :: COFF/long-section-names.s",
}

// When the turns of the story came, in days before now.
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

func (f *Farm) tellStory() {
	f.story = slices.Concat(trackedFlakes(), changingFlakes(), notableRegressions())
	for _, told := range f.story {
		f.add(told)
	}
	f.overrule(armLinux, daysAgo(outageDays), 3, diskFull)
	f.overrule(fastLinux, daysAgo(2), 1, workerBroken)
	f.overrule(fastLinux, daysAgo(4), 1, cancelled)
	f.overrule(armMac, f.start, 4, logsPruned)
}

func flake(id uint, where scope, shown symptom, phases ...phase) *fault {
	return &fault{cause: Flake, tests: []uint{id}, where: where, symptom: shown, phases: phases}
}

// trackedFlakes are those that have an issue.
func trackedFlakes() []*fault {
	namesRetries := func(b *builder) bool { return b.os == linux && !b.succinct }
	return []*fault{
		{
			cause: Flake, tests: []uint{crashingReduction, crashingAssociation, crashingOperator}, where: onPlatform(windows, "arm64"),
			symptom: symptom{form: crash, function: "DirectiveScope::resolve"}, phases: []phase{{rate: 0.05}},
		},
		flake(fixedTest, onPlatform(linux, "x86_64"), symptom{form: crash, function: "RelocationScanner::scanSection"},
			phase{rate: 0.05}, phase{from: daysAgo(fixedDays)}),
		flake(unfixedTest, onOS(macOS), symptom{form: mismatch, text: "stop reason = step over"}, phase{rate: 0.08}),
		flake(disabledTest, onOS(macOS, windows), symptom{form: hang},
			phase{rate: 0.05}, phase{from: daysAgo(disabledDays), disabled: true}),
		flake(maskedTest, namesRetries, symptom{form: mismatch, text: "1 location added to breakpoint 1"},
			phase{rate: 0.025}, phase{from: daysAgo(maskedDays), rate: 0.025, retried: true}),
		flake(quietTest, onPlatform(linux, "aarch64"), symptom{form: mismatch, text: "DW_AT_signature (0x5d1c)"},
			phase{rate: 0.07}, phase{from: daysAgo(47)}),
	}
}

func changingFlakes() []*fault {
	oneWorker := flake(workerTest, onBuilder(fastLinux), symptom{form: message, text: "mmap of a huge page failed: Cannot allocate memory"},
		phase{rate: 0.09})
	oneWorker.worker = 2
	return []*fault{
		oneWorker,
		flake(untrackedTest, func(b *builder) bool { return b.sanitized }, symptom{form: useAfterFree, function: "WorkQueue::drain"},
			phase{rate: 0.09}),
		flake(newTest, onOS(linux), symptom{form: assertion, function: "CostCache::lookup", text: `Entry.Epoch == Epoch && "stale inline cost"`},
			phase{from: daysAgo(6), rate: 0.11}),
		flake(worseTest, onPlatform(linux, "x86_64"), symptom{form: message, text: "attach failed: connection refused by the debug server"},
			phase{rate: 0.012}, phase{from: daysAgo(11), rate: 0.13}),
		flake(betterTest, onPlatform(windows, "x86_64"), symptom{form: message, text: "cannot rename the cache entry: Permission denied"},
			phase{rate: 0.24}, phase{from: daysAgo(18), rate: 0.05}),
		flake(returnedTest, onPlatform(linux, "aarch64"), symptom{form: mismatch, text: "ldp x8, x9, [sp, #16]"},
			phase{rate: 0.11}, phase{from: daysAgo(58)}, phase{from: daysAgo(9), rate: 0.13}),
	}
}

func notableRegressions() []*fault {
	return []*fault{
		{
			cause: Regression, tests: []uint{revertedTest, revertedTwin}, where: everywhere,
			symptom: symptom{form: assertion, function: "MaskBuilder::widen", text: `Mask.size() == Lanes && "mask does not cover the vector"`},
			// It lands, is reverted, lands again with the same bug, and is mended.
			phases: []phase{{from: daysAgo(8.3), rate: 1}, {from: daysAgo(8)}, {from: daysAgo(7.1), rate: 1}, {from: daysAgo(6.7)}},
		},
		{
			cause: Regression, tests: []uint{brokenTest}, where: onOS(windows),
			symptom: symptom{form: mismatch, text: "Name: .debug_str_offsets"}, phases: []phase{{from: daysAgo(brokenDays), rate: 1}},
		},
	}
}

// overrule gives another fate to a builder's next few ordinary builds from a moment on.
func (f *Farm) overrule(builder int, from int64, count int, to fate) {
	if builder >= len(f.builders) || from < f.start {
		return
	}
	for _, index := range f.builders[builder].builds {
		if b := &f.builds[index]; count > 0 && b.start >= from && b.fate == completed {
			b.fate = to
			count--
		}
	}
}

// rebuildAfterFlake has somebody press "Rebuild" on a red build, and get a green one.
func (f *Farm) rebuildAfterFlake(b *builder, from int64) {
	for number := 1; number < len(b.builds); number++ {
		red, next := &f.builds[b.builds[number-1]], &f.builds[b.builds[number]]
		if red.start < from || red.fate != completed || next.fate != completed || !f.run(red).red() {
			continue
		}
		again := *next
		if again.commit = red.commit; !f.run(&again).red() {
			*next = again
			return
		}
	}
}
