package github

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"

	"flakeboard/internal/source/httpclient"
)

// errEmpty is a download without content. It is usually a bad reply, but a lost runner can leave an empty log.
var errEmpty = fmt.Errorf("%w: it is empty", httpclient.ErrUnexpectedReply)

// acceptList refuses a proxy's page, a reply that is cut off, and JSON without a list.
func acceptList(body []byte) error {
	var reply struct {
		Runs      []struct{} `json:"workflow_runs"`
		Jobs      []struct{} `json:"jobs"`
		Artifacts []struct{} `json:"artifacts"`
	}
	if json.Unmarshal(body, &reply) != nil || reply.Runs == nil && reply.Jobs == nil && reply.Artifacts == nil {
		return httpclient.ErrUnexpectedReply
	}
	return nil
}

// acceptLog refuses an error message in place of a log: a web page, JSON or a single line, without a timestamp.
func acceptLog(body []byte) error {
	text := bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	if len(text) == 0 {
		return errEmpty
	}
	isMessage := text[0] == '<' || json.Valid(text) || !bytes.Contains(text, []byte("\n"))
	if stamp, _ := cutTimestamp(body); stamp == nil && isMessage {
		return httpclient.ErrUnexpectedReply
	}
	return nil
}

// accept takes a whole zip archive, or any content of the listed size, since an artifact need not be zipped.
func (a *artifact) accept(body []byte) error {
	if len(body) == 0 {
		return errEmpty
	}
	if archive, _ := zip.NewReader(bytes.NewReader(body), int64(len(body))); archive == nil && int64(len(body)) != a.size {
		return httpclient.ErrUnexpectedReply
	}
	return nil
}
