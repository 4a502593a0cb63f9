package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// replyKeys are keys of which every saved Buildbot reply has one near its start.
var replyKeys = []string{
	`"builderid"`, `"builderName"`, `"buildername"`, `"buildid"`, `"changeid"`, `"stepid"`, `"logid"`, `"workerid"`, `"logchunks"`, `"meta"`,
}

func mayBeReply(head []byte) bool {
	start := bytes.TrimSpace(head)
	isJSON := len(start) > 0 && (start[0] == '{' || start[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(start[1:]), []byte("{")))
	return isJSON && slices.ContainsFunc(replyKeys, func(key string) bool { return bytes.Contains(head, []byte(key)) })
}

// checkOtherJSON lets another tool's build.json pass as a stray file, but not a failed download.
func checkOtherJSON(data []byte) error {
	if json.Valid(data) {
		return nil
	}
	return errors.New("it is empty, cut off or not JSON; save Buildbot's reply for the build again")
}

// savedLog returns the text of a reply to logs/ID/contents, without its header lines.
func savedLog(data []byte) (log string, ok bool) {
	var reply struct{ Logchunks []struct{ Content string } }
	if !bytes.Contains(data, []byte(`"logchunks"`)) || json.Unmarshal(data, &reply) != nil || reply.Logchunks == nil {
		return "", false
	}
	var whole, output strings.Builder
	for _, chunk := range reply.Logchunks {
		whole.WriteString(chunk.Content)
	}
	for line := range strings.Lines(whole.String()) {
		switch line[0] {
		case 'o', 'e':
			output.WriteString(line[1:])
		case 'h', 'i', '\n':
		default:
			// Only the logs of commands mark their lines.
			return whole.String(), true
		}
	}
	return output.String(), true
}

// environmentPattern finds the worker's environment in a raw log: up to the line that ends it, or else while lines are indented.
var environmentPattern = regexp.MustCompile(`^ environment:\r?\n(?:(?s:.*?)\n using PTY: |(?:  .*\n?)*)`)

// dropEnvironment blanks the environments in the head of a raw Buildbot log,
// so that nothing in them is read as a result or kept as output.
func dropEnvironment(head []byte) {
	for {
		start := bytes.Index(head, []byte("\n environment:"))
		if start < 0 {
			return
		}
		head = head[start+1:]
		for i, b := range environmentPattern.Find(head) {
			if b != '\n' {
				head[i] = ' '
			}
		}
	}
}
