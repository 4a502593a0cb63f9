package sample

import "flakeboard/internal/history"

// These are the parts of Buildbot's resources that a reader of history needs.

type builderReply struct {
	ID   int      `json:"builderid"`
	Name string   `json:"name"`
	Tags []string `json:"tags"`
}

type workerReply struct {
	ID           int               `json:"workerid"`
	Name         string            `json:"name"`
	Info         map[string]string `json:"workerinfo"`
	ConfiguredOn []map[string]int  `json:"configured_on"`
}

type changeReply struct {
	ID       int    `json:"changeid"`
	Revision string `json:"revision"`
	Branch   string `json:"branch"`
	When     int64  `json:"when_timestamp"`
}

// progress is common to builds and steps. Its pointers are null while they run.
type progress struct {
	StartedAt  int64  `json:"started_at"`
	CompleteAt *int64 `json:"complete_at"`
	Complete   bool   `json:"complete"`
	Results    *int   `json:"results"`
}

func newProgress(start, end int64, result history.Result) progress {
	if result == history.ResultUnknown {
		return progress{StartedAt: start}
	}
	return progress{StartedAt: start, CompleteAt: &end, Complete: true, Results: new(int(result - history.ResultSuccess))}
}

type buildReply struct {
	ID        int `json:"buildid"`
	BuilderID int `json:"builderid"`
	Number    int `json:"number"`
	WorkerID  int `json:"workerid"`
	progress
	Properties map[string][2]string `json:"properties"`
}

func (f *Farm) buildReply(b *build, properties []string) buildReply {
	reply := buildReply{
		ID: b.index + 1, BuilderID: b.builder.index + 1, Number: b.number, WorkerID: b.builder.workerID(b.worker),
		progress: newProgress(b.start, b.end, f.resultOf(b)), Properties: map[string][2]string{},
	}
	for _, name := range properties {
		switch name {
		case "got_revision":
			reply.Properties[name] = [2]string{f.revisionOf(b), "Git"}
		case "branch":
			reply.Properties[name] = [2]string{b.branch(), "Build"}
		case "workername":
			reply.Properties[name] = [2]string{b.builder.workerName(b.worker), "Worker"}
		}
	}
	return reply
}

type stepReply struct {
	ID      int    `json:"stepid"`
	BuildID int    `json:"buildid"`
	Number  int    `json:"number"`
	Name    string `json:"name"`
	progress
}

func (f *Farm) stepReply(s step) stepReply {
	start, end := s.span()
	return stepReply{s.id(), s.index + 1, s.place, stepNames[s.place], newProgress(start, end, f.stepResult(s))}
}

type logReply struct {
	ID       int    `json:"logid"`
	StepID   int    `json:"stepid"`
	Name     string `json:"name"`
	Slug     string `json:"slug"`
	Type     string `json:"type"`
	Lines    int    `json:"num_lines"`
	Complete bool   `json:"complete"`
}

func (f *Farm) logReply(s step) logReply {
	reply := logReply{s.id(), s.id(), "stdio", "stdio", "s", f.log(s).lines(), s.fate != running}
	if s.fate == logsPruned {
		reply.Type = "d"
	}
	return reply
}

type chunkReply struct {
	LogID     int    `json:"logid"`
	FirstLine int    `json:"firstline"`
	Content   string `json:"content"`
}
