package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// replyKeys identify a saved Buildbot reply. Every reply has one of these keys near its start.
var replyKeys = []string{
	`"builderid"`, `"builderName"`, `"buildername"`, `"buildid"`, `"changeid"`, `"stepid"`, `"logid"`,
	`"workerid"`, `"logchunks"`, `"meta"`,
}

func mayBeReply(head []byte) bool {
	start := bytes.TrimSpace(head)
	start = bytes.TrimSpace(bytes.TrimPrefix(start, []byte("[")))
	hasKey := func(key string) bool { return bytes.Contains(head, []byte(key)) }
	return bytes.HasPrefix(start, []byte("{")) && slices.ContainsFunc(replyKeys, hasKey)
}

// checkOtherJSON accepts another tool's build.json as a file in an unknown format. It returns an error for a failed
// download.
func checkOtherJSON(data []byte) error {
	if json.Valid(data) {
		return nil
	}
	return errors.New("it is empty, cut off or not JSON; save Buildbot's reply for the build again")
}
