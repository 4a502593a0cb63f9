package sample

const (
	// firstPull is the number of the first pull request that a pre-merge builder builds.
	firstPull = 2000
	// A pre-merge builder builds three pull requests twice each, and then the main line once.
	preMergeCycle = 7
	// rerunShare is the share of pull requests whose second build is of the same code. The others get a second push.
	rerunShare = 0.3
	// badShare is the share of pull requests that break a test. A second push fixes half of them.
	badShare = 0.1
)

// assignPull says what a build of a pre-merge builder builds. The builder's earlier builds must be assigned.
func (f *Farm) assignPull(b *build) {
	switch turn := b.number % preMergeCycle; {
	case turn == 0:
	case turn%2 == 1:
		b.pull = firstPull + b.index
	default:
		first := &f.builds[b.builder.builds[b.number-2]]
		b.pull, b.commit = first.pull, first.commit
		if chance(f.key(forReruns, uint64(b.pull))) >= rerunShare {
			b.push = 1
		}
	}
}

// changeFailures are the failures that a pull request causes itself.
func (f *Farm) changeFailures(b *build) []failure {
	if b.pull == 0 {
		return nil
	}
	r := f.random(forChange, b.pull)
	draw := r.Float64()
	if isFixed := b.push > 0 && draw < badShare/2; draw >= badShare || isFixed {
		return nil
	}
	test := r.UintN(uint(len(f.tests.all)))
	return []failure{{test: test, cause: Regression, mode: drawFailureMode(r, regressionForms)}}
}

// preMergeFlake occurs only on the pre-merge builders, so nearly all of its evidence comes from pull requests.
func preMergeFlake() *fault {
	return flake(preMergeTest, func(b *builder) bool { return b.try },
		prints("read from the pipe failed: Resource temporarily unavailable"), phase{rate: 0.06})
}
