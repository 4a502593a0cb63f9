package buildbotjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// ErrNotReply is returned for data that is no reply of a Buildbot.
var ErrNotReply = errors.New("not a Buildbot reply")

// The formats of saved replies.
const (
	formatV2  = "buildbot-v2"
	formatV08 = "buildbot-0.8"
)

// Saved is the content of one saved reply. For a list of steps or logs, only Format is set.
type Saved struct {
	Format   string
	Builds   []SavedBuild
	Builders []Builder
	Commits  []history.Commit
	// Properties are those of a reply to builds/ID/properties, to Fill the build saved beside it.
	Properties Properties
}

// SavedBuild is a build without steps. Its Builder is empty where the reply gives only BuilderID.
type SavedBuild struct {
	history.Build
	BuilderID int
	// Running means that the reply was saved before the build had finished.
	Running bool
}

// ParseSaved reads a reply of the REST API or of Buildbot 0.8's /json, in UTF-8.
func ParseSaved(data []byte) (Saved, error) {
	var object fields
	if err := json.Unmarshal(data, &object); err != nil {
		return parseList(data)
	}
	switch {
	case object.has("builderid", "number", "started_at"), object.has("builderName", "number"):
		return parseBuilds([]json.RawMessage{data})
	case object.isReplyV2():
		return parseReplyV2(data)
	}
	return parseSelection(object)
}

// fields is a JSON object that is not decoded yet.
type fields map[string]json.RawMessage

func (f fields) has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return f[name] == nil })
}

// isReplyV2 recognises a REST API reply by the id fields of its first item, or else by its "meta" key.
func (f fields) isReplyV2() bool {
	for collection, id := range map[string]string{
		"builds": "builderid", "builders": "builderid", "changes": "changeid", "steps": "stepid", "logs": "logid",
		"workers": "workerid", "buildrequests": "buildrequestid",
		"test_result_sets": "test_result_setid", "properties": "buildername",
	} {
		var items []fields
		if json.Unmarshal(f[collection], &items) != nil {
			continue
		}
		besideMeta := len(f) == 2 && f.has("meta")
		if len(items) > 0 && items[0].has(id) || besideMeta && (len(items) == 0 || collection == "properties") {
			return true
		}
	}
	return false
}

func parseReplyV2(data []byte) (Saved, error) {
	var reply struct {
		Builds     []json.RawMessage
		Builders   []Builder
		Changes    []Change
		Properties []Properties
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		return Saved{}, damaged(err)
	}
	saved, err := parseBuilds(reply.Builds)
	saved.Commits = Commits(reply.Changes)
	saved.Builders = WithoutJanitor(reply.Builders)
	if len(reply.Properties) > 0 {
		saved.Properties = reply.Properties[0]
	}
	return saved, err
}

// parseList reads a bare list of builds, as `jq .builds` leaves it.
func parseList(data []byte) (Saved, error) {
	namesBuilds := bytes.Contains(data, []byte(`"buildrequestid"`)) || bytes.Contains(data, []byte(`"builderName"`))
	if !namesBuilds || bytes.IndexAny(bytes.TrimSpace(data), "{[") != 0 {
		return Saved{}, ErrNotReply
	}
	var builds []json.RawMessage
	if err := json.Unmarshal(data, &builds); err != nil {
		return Saved{}, damaged(err)
	}
	return parseBuilds(builds)
}

// parseBuilds reads builds of either API.
func parseBuilds(builds []json.RawMessage) (Saved, error) {
	saved := Saved{Format: formatV2}
	for _, data := range builds {
		var object fields
		_ = json.Unmarshal(data, &object) // What is no object has no fields.
		var err error
		switch {
		case object.has("builderName", "number"):
			saved.Format = formatV08
			err = saved.addBuildV08(data)
		case object.has("builderid", "number"):
			err = saved.addBuildV2(data)
		default:
			return Saved{}, ErrNotReply
		}
		if err != nil {
			return Saved{}, damaged(err)
		}
	}
	return saved, nil
}

func (s *Saved) addBuildV2(data []byte) error {
	var build Build
	if err := json.Unmarshal(data, &build); err != nil {
		return err
	}
	record := build.Record("")
	if base := webBase(build.Properties.text("buildbotURL")); base != "" {
		record.URL = fmt.Sprintf("%s#/builders/%d/builds/%d", base, build.BuilderID, build.Number)
	}
	s.Builds = append(s.Builds, SavedBuild{Build: record, BuilderID: build.BuilderID, Running: build.Running()})
	return nil
}

func damaged(err error) error {
	fault := fmt.Sprintf("is damaged (%v)", err)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		fault = fmt.Sprintf("is cut off or damaged at byte %d", syntax.Offset)
	} else if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.TrimPrefix(mistyped.Field, "Progress.")
		fault = fmt.Sprintf("has a %s in %q, which Buildbot never writes there", mistyped.Value, field)
	}
	return fmt.Errorf("the Buildbot reply %s; save it again", fault)
}
