package buildbottest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

var (
	idInPath = regexp.MustCompile(`\d+`)
	rawPath  = regexp.MustCompile(`^builds/(\d+)/steps/(\d+)/logs/stdio/raw$`)
)

// ServeHTTP answers under any prefix.
func (m *Master) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, path, isAPI := strings.Cut(r.URL.Path, "/api/v2/")
	if ids := rawPath.FindStringSubmatch(path); ids != nil {
		m.serveRaw(w, ids[1], ids[2])
		return
	}
	var reply object
	if isAPI {
		id, _ := strconv.Atoi(idInPath.FindString(path))
		if name, items := m.collection(idInPath.ReplaceAllString(path, "ID"), id, r.URL.Query()); name != "" {
			reply = object{name: append([]object{}, items...), "meta": object{"total": len(items)}}
		}
	} else if strings.HasSuffix(r.URL.Path, "/config") && m.Version != "" {
		reply = object{"versions": [][]string{{"Python", "3.11.2"}, {"Buildbot", m.Version}}}
	}
	if reply == nil {
		w.WriteHeader(http.StatusNotFound)
	}
	body, _ := json.Marshal(reply)

	m.mu.Lock()
	m.traffic.Requests = append(m.traffic.Requests, path+"?"+r.URL.RawQuery)
	m.traffic.Bytes += len(body)
	if reply["logchunks"] != nil {
		m.traffic.LogBytes += len(body)
	}
	m.mu.Unlock()
	_, _ = w.Write(body)
}

func (m *Master) serveRaw(w http.ResponseWriter, buildID, stepNumber string) {
	build, _ := strconv.Atoi(buildID)
	step, _ := strconv.Atoi(stepNumber)
	for _, line := range m.builds[build-1].Steps[step].Logs[0].lines {
		_, _ = w.Write([]byte(line[1:]))
	}
}

func (m *Master) collection(path string, id int, query url.Values) (name string, items []object) {
	parent, _, hasID := strings.Cut(path, "/ID")
	known := map[string]int{"builders": len(m.Builders), "builds": len(m.builds), "steps": len(m.steps), "logs": len(m.logs), "test_result_sets": len(m.sets)}
	if hasID && (id < 1 || id > known[parent]) {
		return "", nil
	}
	switch path {
	case "builders":
		return path, describe(m.Builders, func(i int, b *Builder) object { return object{"builderid": i + 1, "name": b.Name, "tags": b.Tags} })
	case "workers":
		return path, describe(m.Builders, func(i int, b *Builder) object {
			return object{"workerinfo": object{"host": b.Host}, "configured_on": []object{{"builderid": i + 1}}}
		})
	case "changes":
		items = page(query, "changeid", describe(m.Changes, func(i int, c Change) object {
			return object{"changeid": i + 1, "revision": c.Revision, "when_timestamp": c.Time.Unix()}
		}))
		slices.Reverse(items)
		return path, items
	case "builders/ID/builds":
		since := int64(number(query, "started_at__ge"))
		builds := slices.DeleteFunc(slices.Clone(m.Builders[id-1].builds), func(b *Build) bool { return b.Start.Unix() < since })
		return "builds", page(query, "number", describe(builds, func(_ int, b *Build) object { return b.describe(nil) }))
	case "builds/ID":
		return "builds", []object{m.builds[id-1].describe(query["property"])}
	case "builds/ID/steps":
		return "steps", describe(m.builds[id-1].Steps, func(i int, s *Step) object {
			return object{
				"stepid": s.id, "buildid": id, "number": i, "name": s.Name, "results": s.Result, "started_at": s.start.Unix(), "complete_at": s.end.Unix(),
			}
		})
	case "steps/ID/logs":
		return "logs", describe(m.steps[id-1].Logs, func(_ int, l *Log) object {
			return object{"logid": l.id, "stepid": id, "name": l.Name, "type": cmp.Or(l.Type, "s"), "num_lines": len(l.lines)}
		})
	case "logs/ID/contents":
		lines, first := m.logs[id-1].lines, number(query, "offset")
		content := strings.Join(lines[min(len(lines), first):min(len(lines), first+number(query, "limit"))], "")
		return "logchunks", []object{{"logid": id, "firstline": first, "content": content}}
	case "builds/ID/test_result_sets":
		return "test_result_sets", m.builds[id-1].describeSets()
	case "test_result_sets/ID/results":
		return "test_results", describe(m.sets[id-1].Rows, func(i int, row [2]string) object {
			return object{"test_resultid": i + 1, "test_name": row[0], "value": row[1]}
		})
	}
	return "", nil
}

func describe[T any](things []T, one func(int, T) object) []object {
	items := make([]object, len(things))
	for i, thing := range things {
		items[i] = one(i, thing)
	}
	return items
}

func (b *Build) describe(properties []string) object {
	given := object{}
	for _, name := range properties {
		if value, ok := b.Properties[name]; ok {
			given[name] = []any{value, "Build"}
		}
	}
	item := object{"buildid": b.id, "builderid": b.builderID, "number": b.Number, "started_at": b.Start.Unix(), "results": nil, "properties": given}
	if !b.Running {
		item["results"], item["complete_at"] = b.Result, b.Start.Unix()+int64(600*len(b.Steps))
	}
	return item
}

func (b *Build) describeSets() (items []object) {
	for _, step := range b.Steps {
		items = append(items, describe(step.Sets, func(_ int, s *ResultSet) object {
			return object{"test_result_setid": s.id, "stepid": step.id, "category": s.Category, "value_unit": s.Unit, "complete": !s.Unfinished}
		})...)
	}
	return items
}

// page returns the newest items below the query's bound, newest first.
func page(query url.Values, key string, items []object) (chosen []object) {
	below := number(query, key+"__lt")
	for _, item := range slices.Backward(items) {
		if place, _ := item[key].(int); (below == 0 || place < below) && len(chosen) < number(query, "limit") {
			chosen = append(chosen, item)
		}
	}
	return chosen
}

func number(query url.Values, key string) int {
	n, _ := strconv.Atoi(query.Get(key))
	return n
}
