package files

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/fnv"

	"flakeboard/internal/history"
	"flakeboard/internal/source/filelist"
	"flakeboard/internal/text/plain"
)

func shortSum(values ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, values...))
	return hex.EncodeToString(sum[:8])
}

// stamp changes when a file does, as far as can be told without opening it.
func stamp(f *filelist.File) string { return fmt.Sprintf("%x.%x", f.Size, f.Modified.UnixNano()) }

// metadataStamp is empty for a file without a build.json or run.json.
func (g *group) metadataStamp(file *filelist.File) string {
	var stamps []any
	for _, metadata := range g.metadataFiles[file] {
		stamps = append(stamps, metadata.Key, stamp(metadata))
	}
	if stamps == nil {
		return ""
	}
	return shortSum(stamps...)
}

// rowsDigest is the same for the same rows of a CSV history, in any order.
func rowsDigest(step *history.Step) string {
	var sums [2]uint64
	hash := fnv.New64a()
	for i, tests := range []history.TestSet{step.Passed, step.Skipped} {
		for test := range tests.All() {
			hash.Reset()
			hash.Write([]byte(test))
			sums[i] += hash.Sum64()
		}
	}
	// The digest is in released stores, so it is made of a failure's fields as they were then.
	type failure struct {
		test      string
		kind      string
		retried   bool
		output    string
		signature history.Signature
	}
	const releasedOutput = 4096
	failures := make([]failure, len(step.Failures))
	for i, f := range step.Failures {
		output := plain.Clip(f.Output, releasedOutput)
		failures[i] = failure{f.Test, f.Kind.String(), f.Retried, output, history.Signature{}}
	}
	return shortSum(step.Attempt, uint8(step.Coverage), sums, failures)
}
