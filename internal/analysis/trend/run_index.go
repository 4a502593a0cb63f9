package trend

import (
	"math/bits"
	"sort"

	"flakeboard/internal/history"
)

const blockSize = 64

// runIndex counts and weighs a test's runs on some builders, up to any position in the order of time.
//
// A run weighs in proportion to its builder's rate, so a change in the mix of builders is no change in the flake.
type runIndex struct {
	blocks []runBlock
	// weights is indexed by BuilderID, and builderAt by position.
	weights   []float64
	builderAt []history.BuilderID
}

// runBlock covers blockSize positions.
type runBlock struct {
	// discounted are among the runs, and weigh nothing.
	runs, discounted uint64
	// Once summed, count and weight are those of all earlier blocks.
	count  int
	weight float64
}

func newRunIndex(r *TestRuns, builders []history.BuilderID) *runIndex {
	if len(builders) == 0 {
		return &runIndex{}
	}
	order := r.farm.Order
	x := &runIndex{
		blocks:  make([]runBlock, len(order.Builds)/blockSize+1),
		weights: r.builderWeights(builders), builderAt: r.farm.builderAt,
	}
	words := r.Runs.Words()
	for _, builder := range builders {
		weight := x.weights[builder]
		first, end := order.Between(builder, history.Beginning, history.End)
		for i, position := range order.Position[first:end] {
			if build := uint(first) + uint(i); words[build/64]>>(build%64)&1 != 0 {
				block := &x.blocks[uint(position)/blockSize]
				block.runs |= 1 << (uint(position) % blockSize)
				block.weight += weight
			}
		}
	}
	return x
}

// builderWeights gives 1 to a builder with the rate that the average flake's builder has.
func (r *TestRuns) builderWeights(builders []history.BuilderID) []float64 {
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

func (x *runIndex) weightAt(position int) float64 { return x.weights[x.builderAt[position]] }

// discount takes away a run's weight. It must come before sum.
func (x *runIndex) discount(position int) {
	block := &x.blocks[position/blockSize]
	block.discounted |= 1 << (position % blockSize)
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
func (x *runIndex) before(position int) int {
	if x.blocks == nil {
		return 0
	}
	block := &x.blocks[position/blockSize]
	return block.count + bits.OnesCount64(block.runs&(1<<(position%blockSize)-1))
}

// weightBefore weighs the runs before a position.
func (x *runIndex) weightBefore(position int) float64 {
	block, offset := &x.blocks[position/blockSize], position%blockSize
	weight := block.weight
	for runs := block.runs &^ block.discounted & (1<<offset - 1); runs != 0; runs &= runs - 1 {
		weight += x.weightAt(position - offset + bits.TrailingZeros64(runs))
	}
	return weight
}

// position is that of the run which has so many before it.
func (x *runIndex) position(run int) int {
	return sort.Search(len(x.builderAt), func(position int) bool { return x.before(position+1) > run })
}
