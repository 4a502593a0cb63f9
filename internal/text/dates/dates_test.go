package dates

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-09-14T20:30:00Z": {
			"2026-09-14T20:30:00Z", " 2026-09-14 20:30 ", "2026-09-14t20:30:00z", "2026-09-14T20:30:00.000",
			"2026-09-15T02:00:00+05:30", "2026-09-14T21:30:00+0100", "2026-09-14 16:30:00-04", "2026/09/14 20:30:00",
			"2026-09-14 22:30:00 +0200 CEST", "2026-09-14 20:30:00 UTC", "2026-09-14T22:30+02:00[Europe/Paris]",
			"14/09/2026 20:30", "9/14/2026 8:30 PM", "9/14/26, 8:30\u202fp.m.", "14.09.2026 20:30:00", "14/09/2026T20:30:00Z",
			"14 Sep 2026 20:30", "14/Sep/26 8:30 PM", "September 14th, 2026 at 8:30pm", "14/Sep/2026:20:30:00 +0000",
			"Mon, 14 Sep 2026 13:30:00 -0700 (PDT)", "Mon Sep 14 13:30:00 PDT 2026", "Mon Sep 14 22:30:00 2026 +0200",
			"Mon Sep 14 22:30:00 +0200 2026", "Mon Sep 14 2026 22:30:00 GMT+0200 (Central European Summer Time)",
			"20260914T203000Z", "20260914203000", "202609142030", "２０２６-09-14 20:30",
			"1789417800", "1789417800.0", "1789417800000", "1789417800000000000", "1.7894178E+9", "46279.8541666667", "46279,8541666667",
		},
		"2026-09-14T00:00:00Z": {"2026-09-14", "20260914", "14-Sept-2026", "46279", "2026年9月14日", "9/14/2026 12:00 AM"},
		"2026-04-03T00:00:00Z": {"03.04.2026", "3 April 2026"},
		"2026-04-04T00:00:00Z": {"04/04/2026"},
	} {
		for _, text := range spellings {
			if got, err := Parse(text, Unsettled); err != nil || got.Format(time.RFC3339Nano) != want {
				t.Errorf("Parse(%q) = %v, %v; want %s", text, got, err, want)
			}
		}
	}
}

func TestWhatIsNoDateIsRefused(t *testing.T) {
	for _, text := range []string{
		"", "n/a", "0.25", "17", "123456", "2026-02-30", "13/13/2026", "2026-09", "20:30", "2026-09-14 25:00",
		"0001-01-01T00:00:00Z", "1970-01-01", "2026-09-14 20:30 IST", "build 2026-09-14", "1e400",
	} {
		if got, err := Parse(text, Unsettled); err == nil || errors.Is(err, ErrAmbiguous) {
			t.Errorf("Parse(%q) = %v, %v; want a refusal", text, got, err)
		}
	}
}

func TestOrder(t *testing.T) {
	_, err := Parse("03/04/2026", Unsettled)
	if !errors.Is(err, ErrAmbiguous) || !strings.Contains(err.Error(), "date_order") || !strings.Contains(err.Error(), "03/04/2026") {
		t.Errorf("an ambiguous date gives %v", err)
	}
	for order, want := range map[Order]time.Month{DayFirst: time.April, MonthFirst: time.March} {
		if got, err := Parse("03/04/2026", order); err != nil || got.Month() != want {
			t.Errorf("with %s: %v, %v", order, got, err)
		}
	}
	for text, want := range map[string]Order{"25/03/2026": DayFirst, "3/25/26 9:00": MonthFirst, "03/04/2026": Unsettled, "2026-03-25": Unsettled} {
		if got := OrderOf(text); got != want {
			t.Errorf("OrderOf(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestInName(t *testing.T) {
	for name, want := range map[string]string{
		"2026-09-14": "2026-09-14 00:00:00", "nightly_20260914-2030.xml": "2026-09-14 20:30:00",
		"2026-09-14T20-30-05Z": "2026-09-14 20:30:05", "2026/09/14": "2026-09-14 00:00:00", "20260914.3": "2026-09-14 00:00:00",
		"2026-09-14-9911": "2026-09-14 00:00:00", "1234": "", "20260914123": "", "a20260914f": "", "20261399": "",
	} {
		got, ok := InName(name)
		if ok != (want != "") || ok && got.Format(time.DateTime) != want {
			t.Errorf("InName(%q) = %v, %t; want %q", name, got, ok, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2026-09-14T20:30:00+05:30", "Mon Sep 14 13:30:00 PDT 2026", "9/14/26 8:30 PM", "46279.85", "20260914T2030"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		InName(text)
		moment, err := Parse(text, Unsettled)
		if err != nil {
			return
		}
		if again, err := Parse(moment.Format("2006-01-02 15:04:05.999999999"), Unsettled); err != nil || !again.Equal(moment) {
			t.Errorf("%q is %v, which reads back as %v, %v", text, moment, again, err)
		}
	})
}
