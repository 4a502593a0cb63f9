package gitlab

import (
	"bytes"
	"context"
	"regexp"

	"flakeboard/internal/source/hosted"
)

// Log implements hosted.Jobs.
func (j *pipelineJobs) Log(ctx context.Context, job hosted.Job) ([]hosted.File, error) {
	if j.byID[job.ID].ErasedAt != nil {
		return nil, hosted.ErrGone
	}
	trace, err := j.client.Log(ctx, j.addressOf(job, "trace"))
	return []hosted.File{{Content: plainLog(trace)}}, err
}

var (
	// lineHeader is a time, a stream, and a plus sign if the line continues the stream's last line.
	lineHeader    = regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:.]{8,18}Z ([0-9a-f]{2}[OE])([ +])`)
	sectionMarker = regexp.MustCompile(`section_(?:start|end):\d+:[\w.-]+(?:\[[\w=, ]*\])?\r?(?:\x1b\[0K)?`)
)

// plainLog returns what a job printed, without the runner's line headers and section markers.
func plainLog(trace []byte) []byte {
	var lines [][]byte
	lastLineOf := map[string]int{}
	for line := range bytes.Lines(trace) {
		if header := lineHeader.FindSubmatch(line); header != nil {
			line = line[len(header[0]):]
			if last, isKnown := lastLineOf[string(header[1])]; isKnown && header[2][0] == '+' {
				lines[last] = append(bytes.TrimRight(lines[last], "\r\n"), line...)
				continue
			}
			lastLineOf[string(header[1])], line = len(lines), bytes.Clone(line)
		}
		lines = append(lines, line)
	}
	return sectionMarker.ReplaceAll(bytes.Join(lines, nil), nil)
}
