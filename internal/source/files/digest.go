package files

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/fnv"

	"flakeboard/internal/history"
	"flakeboard/internal/source/filelist"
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

// rowsDigest identifies a build's rows in a CSV history, so that rows which two exports repeat are stored once.
// The digests are stored: if they change, raise readerVersion.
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
	values := []any{step.Attempt, uint8(step.Coverage), sums}
	for _, f := range step.Failures {
		values = append(values, f.Test, f.Kind.String(), f.Retried, f.Output)
	}
	return shortSum(values...)
}
