package sample

import (
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
)

// Handler serves the farm as a Buildbot under /buildbot/. It has the part of
// the REST API that the collector uses.
func (f *Farm) Handler() http.Handler {
	const api = "GET /buildbot/api/v2/"
	mux := http.NewServeMux()
	mux.HandleFunc("GET /buildbot/config", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"title": "Kiln (simulated)", "versions": [["Buildbot", "3.11.7"]]}`)
	})
	mux.Handle(api+"builders", collection("builders", f.listBuilders))
	mux.Handle(api+"workers", collection("workers", f.listWorkers))
	mux.Handle(api+"changes", collection("changes", f.listChanges))
	mux.Handle(api+"builders/{id}/builds", collection("builds", f.listBuilds))
	mux.Handle(api+"builds/{id}", collection("builds", f.oneBuild))
	mux.Handle(api+"builds/{id}/steps", collection("steps", f.listSteps))
	mux.Handle(api+"builds/{id}/test_result_sets", collection("test_result_sets", func(query) []struct{} { return nil }))
	mux.Handle(api+"steps/{id}/logs", collection("logs", f.listLogs))
	mux.Handle(api+"logs/{id}/contents", collection("logchunks", f.logContents))
	return mux
}

// Transport answers requests to URL from within the process.
func (f *Farm) Transport() http.RoundTripper { return inProcess{f.Handler()} }

type inProcess struct{ handler http.Handler }

func (t inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	recorder := httptest.NewRecorder()
	// A mux writes the matched pattern into the request, which is the caller's.
	t.handler.ServeHTTP(recorder, request.WithContext(request.Context()))
	response := recorder.Result()
	response.Request = request
	return response, nil
}

// query is what a request asks for.
type query struct {
	// index is the id in the path, less one.
	index  int
	values url.Values
}

func (q query) number(name string, absent int) int {
	n, err := strconv.Atoi(q.values.Get(name))
	if err != nil || n < 0 {
		return absent
	}
	return n
}

// page returns the ids from 1 to count that pass the filters on a field, in the order and number asked for.
func (q query) page(field string, count int, keep func(id int) bool) []int {
	first := min(q.number(field+"__gt", 0), count) + 1
	last := min(q.number(field+"__lt", math.MaxInt)-1, count)
	id, stride := first, 1
	if q.values.Get("order") == "-"+field {
		id, stride = last, -1
	}
	var ids []int
	for limit := q.number("limit", count); first <= id && id <= last && len(ids) < limit; id += stride {
		if keep(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// collection answers as Buildbot does, with an empty list for an unknown parent.
func collection[T any](name string, list func(query) []T) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		items := append([]T{}, list(query{id - 1, r.URL.Query()})...)
		w.Header().Set("Content-Type", "application/json")
		// An error here means that the client has gone.
		_ = json.NewEncoder(w).Encode(map[string]any{name: items, "meta": map[string]int{"total": len(items)}})
	}
}

func (f *Farm) listBuilders(query) (replies []builderReply) {
	for _, b := range f.builders {
		replies = append(replies, builderReply{b.index + 1, b.name, b.tags()})
	}
	return replies
}

func (f *Farm) listWorkers(query) (replies []workerReply) {
	for _, b := range f.builders {
		for worker := range b.workers {
			replies = append(replies, workerReply{
				b.workerID(worker), b.workerName(worker), map[string]string{"host": b.host}, []map[string]int{{"builderid": b.index + 1}},
			})
		}
	}
	return replies
}

func (f *Farm) listChanges(q query) (replies []changeReply) {
	for _, id := range slices.Backward(q.page("changeid", len(f.commits), func(int) bool { return true })) {
		replies = append(replies, changeReply{id, f.revision(id - 1), "main", f.commits[id-1]})
	}
	return replies
}

func (f *Farm) listBuilds(q query) (replies []buildReply) {
	if q.index < 0 || q.index >= len(f.builders) {
		return nil
	}
	builds, since := f.builders[q.index].builds, int64(q.number("started_at__ge", 0))
	for _, number := range q.page("number", len(builds), func(number int) bool { return f.builds[builds[number-1]].start >= since }) {
		replies = append(replies, f.buildReply(&f.builds[builds[number-1]], q.values["property"]))
	}
	return replies
}

func (f *Farm) oneBuild(q query) []buildReply {
	if q.index < 0 || q.index >= len(f.builds) {
		return nil
	}
	return []buildReply{f.buildReply(&f.builds[q.index], q.values["property"])}
}

func (f *Farm) stepsOf(index int) []step {
	if index < 0 || index >= len(f.builds) {
		return nil
	}
	return f.builds[index].steps()
}

func (f *Farm) listSteps(q query) (replies []stepReply) {
	for _, s := range f.stepsOf(q.index) {
		replies = append(replies, f.stepReply(s))
	}
	return replies
}

func (f *Farm) findStep(index int) (step, bool) {
	steps := f.stepsOf(index / stepsPerBuild)
	if index < 0 || index%stepsPerBuild >= len(steps) {
		return step{}, false
	}
	return steps[index%stepsPerBuild], true
}

func (f *Farm) listLogs(q query) []logReply {
	s, ok := f.findStep(q.index)
	if !ok {
		return nil
	}
	return []logReply{f.logReply(s)}
}

func (f *Farm) logContents(q query) []chunkReply {
	s, ok := f.findStep(q.index)
	if !ok {
		return nil
	}
	offset := q.number("offset", 0)
	return []chunkReply{{s.id(), offset, f.log(s).slice(offset, q.number("limit", math.MaxInt))}}
}
