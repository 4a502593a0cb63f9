package plain

import "testing"

func TestRateNeverRoundsToNoneOrAll(t *testing.T) {
	for _, c := range []struct {
		part, whole int
		want        string
	}{
		{12, 387, "3.1% (12 of 387)"},
		{0, 5200, "0% (0 of 5,200)"},
		{1, 2500, "0.04% (1 of 2,500)"},
		{1, 50000, "<0.01% (1 of 50,000)"},
		{999, 10000, "10% (999 of 10,000)"},
		{999, 1000, ">99% (999 of 1,000)"},
		{7, 7, "100% (7 of 7)"},
		{0, 0, "no runs"},
	} {
		if got := Rate(c.part, c.whole); got != c.want {
			t.Errorf("Rate(%d, %d) = %q, want %q", c.part, c.whole, got, c.want)
		}
	}
}
