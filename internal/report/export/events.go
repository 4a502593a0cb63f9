package export

import (
	"strings"
	"time"
)

type eventRow struct {
	Time     text `json:"time"`
	Kind     text `json:"kind"`
	Test     text `json:"test"`
	Cause    text `json:"cause"`
	Platform text `json:"platform"`
	Page     text `json:"page"`
	Status   text `json:"status"`
	Builders list `json:"builders"`
	After    text `json:"after"`
	By       text `json:"by"`
}

func (e *exporter) events(yield func(eventRow) bool) {
	for _, event := range e.Events {
		row := eventRow{
			Time: timestamp(time.Unix(event.Time, 0)), Kind: text(event.Kind), Test: text(event.Test.Name),
			Cause: causeKey(event.Cause), Platform: text(strings.Join(e.PlatformsOf(event.Builders), "; ")), Page: text(event.Test.Path),
			Status: text(event.Status.String()),
			After:  timestamp(e.TimeOf(event.Window.After)), By: timestamp(e.TimeOf(event.Window.By)),
		}
		isChosen := false
		for _, id := range event.Builders {
			row.Builders, isChosen = append(row.Builders, e.Builders[id].Name), isChosen || e.isChosen[id]
		}
		if isChosen && e.hasTest(event.Test) && event.Time >= e.filter.Since.Unix() && !yield(row) {
			return
		}
	}
}
