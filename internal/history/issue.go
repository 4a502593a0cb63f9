package history

import "time"

// Issue is a report from a tracker, as it was exported. What it says about
// flakes is worked out from its text on each run. Times are zero where the
// export gives none. The JSON names are stored.
type Issue struct {
	// Key is the issue's lasting identity, the same from every export that holds it.
	Key string `json:"key"`
	// Number is zero where the export gives none.
	Number int      `json:"number,omitzero"`
	Title  string   `json:"title"`
	URL    string   `json:"url,omitzero"`
	Labels []string `json:"labels,omitzero"`
	// State is "open", "closed" or, where the export does not say, empty.
	State string `json:"state,omitzero"`
	// StateReason is the tracker's, such as "completed" or "not_planned".
	StateReason string    `json:"state_reason,omitzero"`
	Opened      time.Time `json:"opened,omitzero"`
	Updated     time.Time `json:"updated,omitzero"`
	Closed      time.Time `json:"closed,omitzero"`
	// Posts are the report itself and then its comments, oldest first.
	Posts []Post `json:"posts"`
}

// Post is the text of an issue or of one comment on it.
type Post struct {
	Author string    `json:"author,omitzero"`
	Time   time.Time `json:"time,omitzero"`
	Text   string    `json:"text"`
}
