package buildbotjson

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// buildV08 is a build as Buildbot 0.8's /json describes it.
type buildV08 struct {
	BuilderName string
	Number      int
	Results     *int
	Slave       string
	// Times are the start and the end, which is null while the build runs.
	Times [2]Seconds
	// Each property is its name, its value and its source.
	Properties [][]json.RawMessage
	// Each log is its name and its address.
	Logs [][2]string
	// 0.8.7 made a list of the source stamp.
	SourceStamp  sourceStamp
	SourceStamps []sourceStamp
}

type sourceStamp struct {
	Branch   string
	Revision json.RawMessage
	HasPatch bool
	Changes  []struct {
		Number   int64
		Revision json.RawMessage
		When     Seconds
		Comments string
		Files    []ChangedFile
	}
}

// parseSelection reads a reply to builds/_all or builds?select=, which is an object of builds by number.
func parseSelection(object fields) (Saved, error) {
	var builds []json.RawMessage
	for _, number := range slices.Sorted(maps.Keys(object)) {
		var entry fields
		// A number that the master no longer has gives an error in its place.
		if json.Unmarshal(object[number], &entry) == nil && entry.has("builderName", "number") {
			builds = append(builds, object[number])
		}
	}
	if len(builds) == 0 {
		return Saved{}, ErrNotReply
	}
	return parseBuilds(builds)
}

func (s *Saved) addBuildV08(data []byte) error {
	var old buildV08
	if err := json.Unmarshal(data, &old); err != nil {
		return err
	}
	build := Build{Number: old.Number, Properties: Properties{}}
	build.Progress = Progress{StartedAt: old.Times[0], CompleteAt: old.Times[1], Code: old.Results}
	for _, property := range old.Properties {
		if len(property) > 1 {
			build.Properties[scalar(property[0])] = property[1:]
		}
	}
	// Some versions leave out the result of a success.
	if build.Code == nil && build.CompleteAt > 0 {
		build.Code = new(0)
	}
	record := build.Record(old.BuilderName)
	record.Worker = cmp.Or(record.Worker, old.Slave)
	record.URL = old.link(build.Properties.text("buildbotURL"))
	for _, stamp := range append(old.SourceStamps, old.SourceStamp) {
		record.Branch = cmp.Or(record.Branch, stamp.Branch)
		record.Revision = cmp.Or(record.Revision, scalar(stamp.Revision))
		record.Requested = cmp.Or(record.Requested, requested(scalar(stamp.Revision), record.Revision))
		if stamp.HasPatch {
			record.Change = cmp.Or(record.Change, "patch of build "+record.Number)
		}
		for _, c := range stamp.Changes {
			change := Change{c.Number, scalar(c.Revision), c.When, c.Comments, c.Files}
			s.Commits = append(s.Commits, Commits([]Change{change})...)
		}
	}
	s.Builds = append(s.Builds, SavedBuild{Build: record, Running: build.CompleteAt == 0})
	return nil
}

// link returns the build's page, from the master's address or else from that of a log.
func (b buildV08) link(master string) string {
	if master == "" && len(b.Logs) > 0 {
		if before, _, found := strings.Cut(b.Logs[0][1], "/builders/"); found {
			master = before
		}
	}
	if master = webBase(master); master == "" {
		return ""
	}
	return fmt.Sprintf("%sbuilders/%s/builds/%d", master, url.PathEscape(b.BuilderName), b.Number)
}

// webBase returns a web address with a closing slash and no credentials, or nothing for any other text.
func webBase(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(u.Path, "/") + "/"}).String()
}
