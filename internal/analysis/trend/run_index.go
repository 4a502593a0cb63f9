package trend

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

const blockSize = 64

// runIndex counts and weighs a test's runs on some builders, up to any position in the order of time.
//
// A run weighs in proportion to its builder's rate, so a change in the mix of builders is no change in the flake.
type runIndex struct {
	*subset
	blocks []runBlock
	// weights is indexed by BuilderID.
	weights []float64
}

// runBlock covers blockSize ranks.
type runBlock struct {
	// discounted are among the runs, and weigh nothing.
	runs, discounted uint64
	// Once summed, count and weight are those of all earlier blocks.
	count  int
	weight float64
}

func newRunIndex(r *Runs, builders []history.BuilderID, standIns []StandIn) *runIndex {
	x := &runIndex{weights: r.builderWeights(builders)}
	builders = slices.Clone(builders)
	for _, standIn := range standIns {
		if x.weights[standIn.Builder] == 0 && x.weights[standIn.For] > 0 {
			x.weights[standIn.Builder], builders = x.weights[standIn.For], append(builders, standIn.Builder)
		}
	}
	x.subset = r.farm.subsetOf(builders)
	x.blocks = make([]runBlock, len(x.builderAt)/blockSize+1)
	words := r.Runs.Words()
	for _, builder := range builders {
		weight := x.weights[builder]
		first, end := r.farm.Order.Between(builder, history.Beginning, history.End)
		if len(x.builderAt) == int(end-first) {
			x.copyRuns(r.Runs, uint(first), weight)
			break
		}
		for i, rank := range x.ranks[first:end] {
			if build := uint(first) + uint(i); words[build/64]>>(build%64)&1 != 0 {
				block := &x.blocks[uint(rank)/blockSize]
				block.runs |= 1 << (uint(rank) % blockSize)
				block.weight += weight
			}
		}
	}
	return x
}

// copyRuns serves a subset of one builder, whose builds are in the order of their ranks.
func (x *runIndex) copyRuns(runs *bitset.BitSet, first uint, weight float64) {
	for i := range x.blocks {
		block := &x.blocks[i]
		block.runs = runs.GetWord64AtBit(first + uint(i*blockSize))
		if left := len(x.builderAt) - i*blockSize; left < blockSize {
			block.runs &= 1<<left - 1
		}
		block.weight = weight * float64(bits.OnesCount64(block.runs))
	}
}

// builderWeights gives each builder a weight in proportion to its rate. The mean weight over all flakes is 1.
func (r *Runs) builderWeights(builders []history.BuilderID) []float64 {
	weights := make([]float64, len(r.farm.Snapshot.Builders))
	var flakes, sum float64
	for _, builder := range builders {
		rate := r.rateOn(builder)
		weights[builder] = rate.Value()
		flakes += float64(rate.Flaky)
		sum += float64(rate.Flaky) * rate.Value()
	}
	for _, builder := range builders {
		weights[builder] *= flakes / sum
	}
	return weights
}

func (x *runIndex) weightAt(position int) float64 { return x.weights[x.builderAt[x.rankAt(position)]] }

// discount takes away a run's weight. It must come before sum.
func (x *runIndex) discount(position int) {
	rank := x.rankAt(position)
	block := &x.blocks[rank/blockSize]
	block.discounted |= 1 << (rank % blockSize)
	block.weight -= x.weightAt(position)
}

func (x *runIndex) sum() {
	count, weight := 0, 0.0
	for i := range x.blocks {
		block := &x.blocks[i]
		block.count, count = count, count+bits.OnesCount64(block.runs)
		block.weight, weight = weight, weight+block.weight
	}
}

// before counts the runs before a position.
func (x *runIndex) before(position int) int { return x.beforeRank(x.rankAt(position)) }

func (x *runIndex) beforeRank(rank int) int {
	block := &x.blocks[rank/blockSize]
	return block.count + bits.OnesCount64(block.runs&(1<<(rank%blockSize)-1))
}

// weightBefore weighs the runs before a position.
func (x *runIndex) weightBefore(position int) float64 {
	rank := x.rankAt(position)
	block, offset := &x.blocks[rank/blockSize], rank%blockSize
	weight := block.weight
	for runs := block.runs &^ block.discounted & (1<<offset - 1); runs != 0; runs &= runs - 1 {
		weight += x.weights[x.builderAt[rank-offset+bits.TrailingZeros64(runs)]]
	}
	return weight
}

// position returns the position of a run, given its number. The first run is number 0.
func (x *runIndex) position(run int) int {
	return x.positionOf(sort.Search(len(x.builderAt), func(rank int) bool { return x.beforeRank(rank+1) > run }))
}
