package chart

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
)

const hostile = "</script><img src=x onerror=\"alert(1)\"> __f__ {a|b} & \x1b[31m\uffff"

func plots() []Plot {
	periods := []Period{{Label: hostile, Tip: hostile}, {Label: "b"}, {Label: "c"}}
	return []Plot{
		&Rate{Periods: periods, Points: []Point{{Known: true, High: 1}, {}, {}}, Marks: []Mark{{1, hostile}}},
		&Stack{Periods: periods, Series: []Series{{hostile, Regression, []int{0, 1, 20000}}}},
		Bars{{Name: hostile, Figure: hostile, Tip: hostile, Link: `a".html`}},
		&Heatmap{Rows: []string{hostile}, Columns: []string{hostile}, Cells: []Cell{{Figure: hostile, Tip: hostile}}},
	}
}

func TestFilesAreWellFormedWhateverTheNames(t *testing.T) {
	files := [][]byte{Badge(hostile, hostile, Good)}
	for _, plot := range plots() {
		files = append(files, (&Chart{hostile, hostile, hostile, hostile, plot}).File())
	}
	for _, file := range files {
		if text := string(file); strings.Contains(text, "<img") || strings.Contains(text, "var(") || strings.Contains(text, "NaN") {
			t.Errorf("the file does not stand alone: %s", file)
		}
		decoder := xml.NewDecoder(strings.NewReader(string(file)))
		var err error
		for err == nil {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) {
			t.Errorf("%v in %s", err, file)
		}
	}
}

func TestNamesStayTextInAPage(t *testing.T) {
	for _, plot := range plots() {
		figure, err := (&Chart{hostile, hostile, hostile, hostile, plot}).HTML(1, true)
		if err != nil || strings.Contains(figure, "<img") || strings.Count(figure, "</script>") != 1 {
			t.Errorf("%v: %s", err, figure)
		}
	}
}

func TestAWeekWithoutRunsIsAGap(t *testing.T) {
	known := Point{Rate: 0.1, Low: 0.05, High: 0.2, Known: true}
	points := []Point{known, known, {}, {Known: true, High: 0.1}}
	figure, err := (&Chart{Plot: &Rate{Periods: make([]Period, 4), Points: points}}).HTML(1, true)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`d="M1 103L3 103M7 186"`, `"data":[10,10,"-",0]`} {
		if !strings.Contains(figure, want) {
			t.Errorf("no %s in %s", want, figure)
		}
	}
	if got := Sparkline(points, 0, "").Text; got != "██·▁" {
		t.Errorf("sparkline %q", got)
	}
}

func TestScalesHoldTheirDataInFewRoundSteps(t *testing.T) {
	for highest := 0.002; highest < 1e7; highest *= 1.13 {
		if s := newScale(highest, 0.001); s.top() < highest || s.steps < 2 || s.steps > 5 {
			t.Errorf("%v gets %d steps of %v", highest, s.steps, s.step)
		}
	}
}
