package cienv

import (
	"fmt"
	"regexp"
	"strings"
)

var gitLabShard = regexp.MustCompile(`(\S) \d+/\d+$`)

// GitLabBuilder returns the builder of a GitLab job. The shards "rspec 1/2" and "rspec 2/2" are both "rspec".
func GitLabBuilder(job string) string { return gitLabShard.ReplaceAllString(job, "$1") }

// BuildkiteShardBuilder removes a shard's number from the end of a parallel job's label, as in "rspec 1/2" or "rspec (0)".
// The index starts at 0. Only the other shards' labels show whether the number is really that of a shard.
func BuildkiteShardBuilder(label string, index, total int) string {
	for _, number := range []int{index, index + 1} {
		for _, shard := range []string{fmt.Sprintf("%d/%d", number, total), fmt.Sprintf("%d of %d", number, total), fmt.Sprint(number)} {
			for _, shape := range []string{" %s", " (%s)", " [%s]", " #%s", "-%s"} {
				if name, isCut := strings.CutSuffix(label, fmt.Sprintf(shape, shard)); isCut && name != "" {
					return name
				}
			}
		}
	}
	return label
}

// useBuilder sets a shorter name, and keeps the job's own name as the long name.
func (j *Job) useBuilder(name string) {
	if name != j.Builder {
		j.LongBuilder, j.Builder = j.Builder, name
	}
}
