package sample

import "time"

// When the events of these faults came, in days before now.
const (
	sickDays, curedDays = 33, 5
	renamedDays         = 21
	revertedDays        = 13
)

// untidyFaults are the flakes that do not strike one test evenly and at random, and what needs a correction.
func (f *Farm) untidyFaults() []*fault {
	always := func(rate float64) []phase { return []phase{{rate: rate}} }
	startsAt := func(b *build) time.Time { return time.Unix(b.start, 0).UTC() }
	return []*fault{
		{cause: Flake, tests: []uint{streakTest}, where: onBuilder(armMac), phases: always(0.025), streak: 4,
			mode: prints("cannot bind the debug port: Address already in use")},
		{cause: Flake, tests: []uint{frequentTest}, where: onBuilder(s390xLinux), phases: always(0.4),
			mode: failureMode{form: varying}},
		{cause: Flake, tests: []uint{firstCacheTest, secondCacheTest, thirdCacheTest}, where: onBuilder(armLinux),
			phases: always(0.03), atOnce: true, mode: expects("module cache hit")},
		{cause: Flake, tests: []uint{firstSickTest, secondSickTest, thirdSickTest}, where: onBuilder(x86Windows),
			phases: []phase{{from: daysAgo(sickDays), rate: 0.15}, {from: daysAgo(curedDays)}},
			only:   func(b *build) bool { return b.worker == 0 },
			mode:   prints("the output file is being used by another process")},
		{cause: Flake, tests: []uint{weeklyTest}, where: onBuilder(weeklyLinux), phases: always(0.2),
			mode: crashIn("RegisterMap::spill")},

		// Each of these has a clue.
		{cause: Flake, tests: []uint{nightTest}, where: onBuilder(fastLinux), phases: always(0.25),
			only: func(b *build) bool { return 2 <= startsAt(b).Hour() && startsAt(b).Hour() < 5 },
			mode: prints("the temporary folder vanished while it was in use")},
		{cause: Flake, tests: []uint{sundayTest}, where: onBuilder(fastLinux), phases: always(0.2),
			only: func(b *build) bool { return startsAt(b).Weekday() == time.Sunday },
			mode: prints("the symbol server answered 503 Service Unavailable")},
		{cause: Flake, tests: []uint{loadTest}, where: onBuilder(armLinux), phases: always(0.2),
			only: func(b *build) bool { return f.slowdown(b) > 1 },
			mode: prints("the timer did not fire within its deadline")},
		{cause: Flake, tests: []uint{creepingTest}, where: onBuilder(fastLinux), phases: always(1),
			only: func(b *build) bool { return f.seconds(b, creepingTest) > timeoutSeconds },
			mode: failureMode{form: hang}},

		// The demo's site.toml joins the two names, and overrules the verdict on the break that one build saw.
		{cause: Flake, tests: []uint{oldNameTest, newNameTest}, where: onBuilder(x86Windows), phases: always(0.05),
			mode: expects("ordinal = 17")},
		{cause: Regression, tests: []uint{brieflyBrokenTest}, where: onBuilder(fortranOnArm),
			phases: f.seenByOneBuild(f.builders[fortranOnArm], daysAgo(revertedDays)),
			mode:   expects("call void @kiln_finalize")},
	}
}

// seenByOneBuild has a break land and be reverted around a builder's first build from a moment on.
func (f *Farm) seenByOneBuild(on *builder, from int64) []phase {
	for _, index := range on.builds {
		if b := &f.builds[index]; b.start >= from && from >= f.start && b.status == completed {
			landed := f.commits[b.commit]
			return []phase{
				{from: landed, rate: 1, subject: "[Fortran] Finalize results in the caller"},
				{from: landed + 1, subject: `Revert "[Fortran] Finalize results in the caller"`},
			}
		}
	}
	return []phase{{}}
}
