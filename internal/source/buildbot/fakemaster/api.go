package fakemaster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/history"
)

var idInPath = regexp.MustCompile(`\d+`)

// RoundTrip answers from within the process.
func (m *Master) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	recorder := httptest.NewRecorder()
	m.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// ServeHTTP has the part of the REST API that flakeboard uses, under any prefix.
func (m *Master) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, path, _ := strings.Cut(r.URL.Path, "/api/v2/")
	id, _ := strconv.Atoi(idInPath.FindString(path))
	var step int
	if _, err := fmt.Sscanf(path, "builds/%d/steps/%d/logs/stdio/raw", &id, &step); err == nil {
		text, _ := m.log(childID(childID(id, step), 0)).lines(0, math.MaxInt)
		for line := range strings.Lines(text) {
			_, _ = io.WriteString(w, line[1:])
		}
	} else if strings.HasSuffix(r.URL.Path, "/config") && m.Version != "" {
		fmt.Fprintf(w, `{"versions": [["Python", "3.11.2"], ["Buildbot", %q]]}`, m.Version)
	} else if reply := m.reply(path, id, query{r.URL.Query()}); reply != nil {
		_ = json.NewEncoder(w).Encode(reply) // An error means that the client has gone.
	} else {
		http.Error(w, `{"error": "Invalid path"}`, http.StatusNotFound)
	}
}

// reply gives an empty list for an unknown parent, as Buildbot does, and nil for an unknown path.
func (m *Master) reply(path string, id int, q query) *api.Reply {
	last, _ := strconv.Atoi(path[strings.LastIndex(path, "/")+1:])
	switch idInPath.ReplaceAllString(path, "ID") {
	case "builders":
		return &api.Reply{Builders: convert(m.Builders, func(_ int, b *Builder) api.Builder {
			return api.Builder{ID: b.id, Name: b.Name, Tags: b.Tags}
		})}
	case "workers":
		return &api.Reply{Workers: convert(m.Builders, func(_ int, b *Builder) (worker api.Worker) {
			worker.Info.Host = b.Host
			worker.ConfiguredOn = []api.Builder{{ID: b.id}}
			return worker
		})}
	case "changes":
		ids := q.page("changeid", 1, len(m.Changes))
		slices.Reverse(ids)
		return &api.Reply{Changes: convert(ids, func(_, id int) api.Change {
			c := m.Changes[id-1]
			files := convert(strings.FieldsFunc(c.Files, func(r rune) bool { return r == '\n' }),
				func(_ int, file string) api.ChangedFile { return api.ChangedFile(file) })
			return api.Change{ID: int64(id), Revision: c.Revision, When: seconds(c.Time), Comments: c.Subject, Files: files}
		})}
	case "builders/ID/builds":
		ids := at(m.Builders, id-1).builds
		shift := at(m.Builders, id-1).Shift
		numbers := q.page("number", 1+shift, len(ids)+shift)
		return &api.Reply{Builds: convert(numbers, func(_, n int) api.Build { return m.describeBuild(ids[n-1-shift], q) })}
	case "builders/ID/builds/ID":
		builder := at(m.Builders, id-1)
		if n := last - builder.Shift; n >= 1 && n <= len(builder.builds) {
			return &api.Reply{Builds: []api.Build{m.describeBuild(builder.builds[n-1], q)}}
		}
	case "builds/ID":
		if id < 1 || id > len(m.builds) {
			return nil
		}
		return &api.Reply{Builds: []api.Build{m.describeBuild(id, q)}}
	case "builds/ID/steps":
		build := m.build(id)
		return &api.Reply{Steps: convert(build.Steps, func(i int, s *Step) api.Step {
			end := i + 1
			if s.IsParent {
				end = len(build.Steps)
			}
			progress := build.progress(i, end, s.Result)
			return api.Step{ID: childID(id, i), BuildID: id, Number: i, Name: s.Name, Progress: progress}
		})}
	case "steps/ID/logs":
		return &api.Reply{Logs: convert(m.step(id).Logs, func(i int, l *Log) api.Log {
			_, lines := l.lines(0, 0)
			return api.Log{ID: childID(id, i), StepID: id, Name: l.Name, Type: cmp.Or(l.Type, "s"), Lines: lines}
		})}
	case "logs/ID/contents":
		content, _ := m.log(id).lines(q.number("offset", 0), q.number("limit", math.MaxInt))
		return &api.Reply{LogChunks: []api.LogChunk{{LogID: id, FirstLine: q.number("offset", 0), Content: content}}}
	case "builds/ID/test_result_sets":
		return &api.Reply{ResultSets: m.describeSets(id)}
	case "test_result_sets/ID/results":
		stepID, index := parentID(id)
		set := at(m.step(stepID).Sets, index)
		return &api.Reply{Results: convert(set.Rows, func(i int, row [2]string) api.TestResult {
			return api.TestResult{ID: i + 1, Name: row[0], Value: row[1]}
		})}
	}
	return nil
}

func (m *Master) describeBuild(id int, q query) api.Build {
	entry, build := m.builds[id-1], m.build(id)
	number := entry.number + m.Builders[entry.builderID-1].Shift
	described := api.Build{ID: id, BuilderID: entry.builderID, Number: number, Properties: api.Properties{}}
	described.Progress = build.progress(0, len(build.Steps), build.Result)
	for _, name := range q.Values["property"] {
		if value, ok := build.Properties[name]; ok {
			encoded, _ := json.Marshal(value)
			described.Properties[name] = []json.RawMessage{encoded, []byte(`"Build"`)}
		}
	}
	return described
}

func (b *Build) progress(firstStep, endStep int, result history.Result) api.Progress {
	progress := api.Progress{StartedAt: seconds(b.timeAt(firstStep))}
	if !b.Running {
		progress.CompleteAt = seconds(b.timeAt(endStep))
		progress.Code = new(int(max(result, history.ResultSuccess) - history.ResultSuccess))
	}
	return progress
}

func (m *Master) describeSets(buildID int) []api.ResultSet {
	sets := []api.ResultSet{}
	for i, step := range m.build(buildID).Steps {
		for j, s := range step.Sets {
			stepID := childID(buildID, i)
			sets = append(sets, api.ResultSet{
				ID: childID(stepID, j), StepID: stepID, Category: s.Category, Unit: s.Unit, Complete: !s.Unfinished,
			})
		}
	}
	return sets
}

// maxChildren bounds a build's steps, and a step's logs and sets, whose ids are made from their parent's.
const maxChildren = 16

func childID(parentID, index int) int { return (parentID-1)*maxChildren + index + 1 }

func parentID(childID int) (id, index int) {
	return (childID-1)/maxChildren + 1, (childID - 1) % maxChildren
}

func (m *Master) build(id int) *Build {
	if id < 1 || id > len(m.builds) {
		return &Build{}
	}
	return m.builds[id-1].load()
}

func (m *Master) step(id int) *Step {
	buildID, index := parentID(id)
	return at(m.build(buildID).Steps, index)
}

func (m *Master) log(id int) *Log {
	stepID, index := parentID(id)
	return at(m.step(stepID).Logs, index)
}

// at returns an empty item for an index that is out of range.
func at[T any](items []*T, index int) *T {
	if index < 0 || index >= len(items) {
		return new(T)
	}
	return items[index]
}

func convert[From, To any](items []From, one func(int, From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(i, item)
	}
	return converted
}

func seconds(t time.Time) api.Seconds { return api.Seconds(t.Unix()) }

type query struct{ url.Values }

func (q query) number(name string, absent int) int {
	n, err := strconv.Atoi(q.Get(name))
	if err != nil || n < 0 {
		return absent
	}
	return n
}

// page returns the numbers of a range that pass the filters on a field, in the order and amount asked for.
func (q query) page(field string, lowest, highest int) (numbers []int) {
	first := max(lowest, min(q.number(field+"__gt", 0), highest)+1)
	last := min(q.number(field+"__lt", math.MaxInt)-1, highest)
	n, stride := first, 1
	if q.Get("order") == "-"+field {
		n, stride = last, -1
	}
	n += stride * q.number("offset", 0)
	for limit := q.number("limit", highest); first <= n && n <= last && len(numbers) < limit; n += stride {
		numbers = append(numbers, n)
	}
	return numbers
}
