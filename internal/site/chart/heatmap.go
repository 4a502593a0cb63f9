package chart

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"flakeboard/internal/site/label"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Heatmap shows an amount for each pair of a row and a column. Every cell also has its figure in words.
// Each name stands above its row, so that long names fit a narrow screen.
type Heatmap struct {
	Rows, Columns []string
	// Cells leaves out the pairs about which nothing is known.
	Cells []Cell
}

// Cell is one pair of a Heatmap.
type Cell struct {
	Row, Column       int
	Value             float64
	Figure, Tip, Link string
}

const (
	// A row takes two lines: its name, and its cells.
	heatLine = 21
	// headingLine is the height of each line of a heading.
	headingLine = 14
	// headingLimit is in characters, which take about headingCharacter pixels each.
	headingLimit     = 16
	headingCharacter = 7
	// headingNameLimit is what usually fits into three lines.
	headingNameLimit = 36
	// The deepest shade is light enough for the page's own text to be read on it.
	heatPalest, heatDeepest = 0.04, 0.6
)

func (h *Heatmap) frame() frame {
	longest := len("0.01%")
	headings, top := h.headings()
	for _, line := range slices.Concat(headings...) {
		longest = max(longest, utf8.RuneCountInString(line))
	}
	width := (longest*headingCharacter + 4) * len(h.Columns)
	return frame{kind: "heatmap", height: top + 2*heatLine*len(h.Rows), minWidth: width}
}

// shades returns each cell's opacity. A square root keeps rare flakes visible beside common ones.
func (h *Heatmap) shades() []float64 {
	highest := 1e-9
	for _, cell := range h.Cells {
		highest = max(highest, cell.Value)
	}
	shades := make([]float64, len(h.Cells))
	for i, cell := range h.Cells {
		shades[i] = math.Round(100*(heatPalest+(heatDeepest-heatPalest)*math.Sqrt(cell.Value/highest))) / 100
	}
	return shades
}

// headings returns the lines of each column's heading, and the height that the headings need.
func (h *Heatmap) headings() (lines [][]string, height int) {
	for _, name := range labels(h.Columns, headingNameLimit) {
		wrapped := label.Wrap(name, headingLimit)
		// A platform such as "windows-arm64" takes two narrow lines.
		if parts := strings.Split(name, "-"); len(parts) == 2 && len(wrapped) == 1 {
			wrapped = parts
		}
		lines, height = append(lines, wrapped), max(height, headingLine*len(wrapped)+4)
	}
	return lines, height
}

func (h *Heatmap) draw(c *canvas) {
	c.printf(`<g fill="%s" text-anchor="middle">`, c.colour(ink))
	headings, top := h.headings()
	for i, lines := range headings {
		for n, line := range lines {
			y := top - 4 - headingLine*(len(lines)-1-n)
			c.name(line, h.Columns[i], `x="%s" y="%d"`, across(middle(i, len(h.Columns))), y)
		}
	}
	for i, row := range labels(h.Rows, nameLimit) {
		c.name(row, h.Rows[i], `y="%d" text-anchor="start"`, top+2*i*heatLine+15)
	}
	width := 1 / float64(len(h.Columns))
	for i, shade := range h.shades() {
		cell := h.Cells[i]
		x, y := across(float64(cell.Column)*width), top+(2*cell.Row+1)*heatLine
		c.linked(cell.Link, func() {
			c.printf(`<rect x="%s" y="%d" width="%s" height="%d" fill="%s" fill-opacity="%v" `,
				x, y, across(width), heatLine, c.colour(Flaky), shade)
			c.printf(`stroke="%s" stroke-width="2"/>`, c.colour(paper))
			c.text(cell.Figure, `x="%s" y="%d"`, across(middle(cell.Column, len(h.Columns))), y+15)
		})
	}
	c.WriteString("</g>")
}

func (h *Heatmap) upgrade() upgrade {
	var u upgrade
	var data []opts.HeatMapData
	for i, shade := range h.shades() {
		cell := h.Cells[i]
		data = append(data, opts.HeatMapData{Name: cell.Figure, Value: []any{cell.Column, 2*cell.Row + 1, shade}})
		u.add(cell.Tip, cell.Link)
	}
	var rows, columns []string
	for _, row := range labels(h.Rows, nameLimit) {
		rows = append(rows, row, "")
	}
	wrapped, top := h.headings()
	for _, lines := range wrapped {
		columns = append(columns, strings.Join(lines, "\n"))
	}
	// Without a line height, ECharts measures a Chinese character, which a machine may have no font for.
	headings := &opts.AxisLabel{Color: ink.variable(), Interval: "0", LineHeight: short(headingLine), Margin: 2}
	names := &opts.AxisLabel{Color: ink.variable(), Interval: "0", Inside: opts.Bool(true), Margin: 0.01}
	noLine := &opts.AxisLine{Show: opts.Bool(false)}
	colours := &opts.VisualMapInRange{Color: []string{paper.variable(), Flaky.variable()}}
	heatmap := charts.NewHeatMap()
	heatmap.SetGlobalOptions(
		grid(0, top, 0, 0),
		charts.WithTooltipOpts(opts.Tooltip{Trigger: "item"}),
		charts.WithXAxisOpts(opts.XAxis{
			Type: "category", Position: "top", Data: columns, AxisLabel: headings, AxisLine: noLine,
		}),
		charts.WithYAxisOpts(opts.YAxis{
			Type: "category", Inverse: opts.Bool(true), Data: rows, AxisLabel: names, AxisLine: noLine,
		}),
		charts.WithVisualMapOpts(opts.VisualMap{Show: opts.Bool(false), Max: 1, InRange: colours}),
	)
	heatmap.AddSeries("amount", data,
		charts.WithItemStyleOpts(opts.ItemStyle{BorderColor: paper.variable(), BorderWidth: 2}),
		charts.WithLabelOpts(opts.Label{Show: opts.Bool(true), Formatter: "{b}", Color: ink.variable()}))
	return u.with(heatmap)
}
