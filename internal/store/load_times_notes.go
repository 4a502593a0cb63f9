package store

import (
	"fmt"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// format words a doubt around the date that was given.
func (d doubt) format() string {
	return [...]string{
		fileTime:        "no report gives a time, and that of the files, %s, may be that of a copy",
		inFuture:        "the time, %s, was in the future when it was collected",
		farAhead:        "the time, %s, is far ahead of all others",
		beforeClock:     "the time, %s, is that of a clock that was not set",
		outOfOrder:      "the time, %s, does not fit between those of the builds before and after",
		trustedFileTime: "no report gives a time, so that of the files, %s, is used",
		tooLong:         "the build of %s is said to have taken over two weeks",
	}[d]
}

// timeNotes words what was done, once for each doubt and builder or, for the times of files, source.
type timeNotes struct {
	list  []timeNote
	index map[timeNoteKey]int
}

type timeNoteKey struct {
	builder builderRow
	doubt   doubt
}

// timeNote tells of one build, and counts it with those like it.
type timeNote struct {
	builder       builderRow
	number        string
	doubt         doubt
	given, placed int64
	builds        int
}

func (n *timeNotes) add(builder builderRow, build *history.BuildRecord, d doubt, placed int64) {
	if n.index == nil {
		n.index = map[timeNoteKey]int{}
	}
	key := timeNoteKey{builder, d}
	if d == trustedFileTime || d == fileTime {
		key.builder = builderRow{source: builder.source}
	}
	if _, ok := n.index[key]; !ok {
		n.index[key] = len(n.list)
		n.list = append(n.list, timeNote{builder, build.Number, d, build.Start, placed, 0})
	}
	n.list[n.index[key]].builds++
}

func (n *timeNotes) omissions() (omissions []history.Omission) {
	date := func(moment int64) string { return time.Unix(moment, 0).UTC().Format(time.DateOnly) }
	for _, note := range n.list {
		subject := fmt.Sprintf("build %s of %s", note.number, note.builder.name)
		if note.builds > 1 {
			subject += ", and " + plain.Number(note.builds-1) + " more like it"
		}
		reason := fmt.Sprintf(note.doubt.format(), date(note.given))
		switch note.doubt {
		case tooLong:
			reason += "; it counts as taking no time"
		case trustedFileTime:
			reason += ". A run.json with a time would date it better"
		case fileTime:
			reason += "; it counts as of " + date(note.placed) + ". A run.json with a time would date it"
		default:
			reason += "; it counts as of " + date(note.placed)
		}
		omissions = append(omissions, history.Omission{
			Source: note.builder.source, Subject: subject, Reason: reason, Harmless: true, Assumed: true,
		})
	}
	return omissions
}
