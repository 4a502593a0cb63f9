package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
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
