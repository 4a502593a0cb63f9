package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// replyKeys are keys of which every saved Buildbot reply has one near its start.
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

// checkOtherJSON lets another tool's build.json pass as a file in no known format, but not a failed download.
func checkOtherJSON(data []byte) error {
	if json.Valid(data) {
		return nil
	}
	return errors.New("it is empty, cut off or not JSON; save Buildbot's reply for the build again")
}
