package layout

import (
	"testing"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/dates"
)

func TestARunFileGivesItsDurationInSeconds(t *testing.T) {
	for value, want := range map[string]time.Duration{
		`90`: 90 * time.Second, `"1.5"`: 1500 * time.Millisecond, `-3`: 0, `"5m"`: 0, `{"total": 4}`: 0, `null`: 0,
	} {
		facts, err := ParseRun([]byte(`{"duration": `+value+`}`), dates.Unsettled)
		var build history.Build
		if facts.Fill(&build); err != nil || build.Duration != want {
			t.Errorf("%s gives %v, %v; want %v", value, build.Duration, err, want)
		}
	}
}
