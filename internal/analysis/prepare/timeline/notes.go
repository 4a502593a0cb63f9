package timeline

import (
	"fmt"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// format returns the message for a doubt. Its %s is the date that the build gave.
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

// timeNotes has one note for each doubt and builder. File times get one note for each source.
type timeNotes struct {
	list  []timeNote
	index map[timeNoteKey]int
}

type builderName struct{ source, name, platform string }

type timeNoteKey struct {
	builder builderName
	doubt   doubt
}

// timeNote describes the first build with a doubt, and counts all the builds that have it.
type timeNote struct {
	builder       builderName
	number        string
	doubt         doubt
	given, placed int64
	builds        int
}

func (n *timeNotes) add(builder history.StoredBuilder, build *history.BuildRecord, d doubt, placed int64) {
	if n.index == nil {
		n.index = map[timeNoteKey]int{}
	}
	name := builderName{builder.Source, builder.Name, builder.Platform}
	key := timeNoteKey{name, d}
	if d == trustedFileTime || d == fileTime {
		key.builder = builderName{source: builder.Source}
	}
	if _, ok := n.index[key]; !ok {
		n.index[key] = len(n.list)
		n.list = append(n.list, timeNote{name, build.Number, d, build.Start, placed, 0})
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
