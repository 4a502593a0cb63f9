package chart

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Rate plots a rate over time, each point with its interval.
type Rate struct {
	Periods []Period
	// Points has one entry a period.
	Points []Point
	Marks  []Mark
	// IsCount means that the points are counts, such as 3.2 failures per build, and not fractions of 1.
	IsCount bool
}

// Point is a rate and its interval, as fractions of 1.
type Point struct {
	Rate, Low, High float64
	// Known is false for a period without runs, which is a gap and not a zero.
	Known bool
	// Partial marks a period that has not ended. Its point is hollow.
	Partial bool
}

// Mark is an event within a period, such as the closing of an issue.
type Mark struct {
	Period int
	Label  string
}

const intervalOpacity = 0.22

func (r *Rate) frame() frame { return frame{kind: "rate", height: timeHeight, left: timeLeft} }

// The wide interval of a period with few runs may run off it, so as not to flatten the rest.
func (r *Rate) scale() scale {
	var rate, high float64
	for _, point := range r.Points {
		rate = max(rate, point.Rate)
		high = max(high, point.High)
	}
	if rate > 0 {
		high = min(high, 4*rate)
	}
	return newScale(r.factor()*high, 0.001)
}

func (r *Rate) intervalWidth() int { return min(12, max(3, 280/len(r.Points))) }

func (r *Rate) dotSize() int { return min(7, r.intervalWidth()) }

func (r *Rate) draw(c *canvas) {
	s := r.scale()
	s.draw(c, r.unit())
	drawPeriods(c, r.Periods)
	r.drawMarks(c)

	var intervals, line canvas
	for i, point := range r.Points {
		if !point.Known {
			continue
		}
		pen := "M"
		if i > 0 && r.Points[i-1].Known {
			pen = "L"
		}
		intervals.printf("M%d %sV%s", 2*i+1, short(s.y(r.factor()*point.Low)), short(s.y(r.factor()*point.High)))
		line.printf("%s%d %s", pen, 2*i+1, short(s.y(r.factor()*point.Rate)))
	}
	c.printf(`<g stroke="%s" fill="%[1]s" stroke-width="1.5">`, c.colour(Flaky))
	// Paths take no percentages, so they get an SVG of their own that stretches to the width.
	c.printf(`<svg height="%d" viewBox="0 0 %d %[1]d" preserveAspectRatio="none" overflow="visible">`,
		timeHeight, 2*len(r.Points))
	c.printf(`<path d="%s" stroke-width="%d" opacity="%v" vector-effect="non-scaling-stroke"/>`,
		&intervals, r.intervalWidth(), intervalOpacity)
	c.printf(`<path d="%s" fill="none" vector-effect="non-scaling-stroke"/></svg>`, &line)
	for i, point := range r.Points {
		if point.Known {
			r.drawDot(c, i, s.y(r.factor()*point.Rate))
		}
	}
	c.WriteString("</g>")
}

func (r *Rate) drawDot(c *canvas, i int, y float64) {
	c.printf(`<circle cx="%s" cy="%s" r="%v"`, across(middle(i, len(r.Points))), short(y), float64(r.dotSize()-1)/2)
	if r.Points[i].Partial {
		c.printf(` fill="%s"`, c.colour(paper))
	}
	c.WriteString("/>")
}

// drawMarks sets labels alternately left and right of their lines, so that those of neighbours stay apart.
func (r *Rate) drawMarks(c *canvas) {
	for i, mark := range r.Marks {
		x := across(middle(mark.Period, len(r.Points)))
		c.printf(`<line x1="%s" x2="%[1]s" y1="%d" y2="%d" stroke="%s" stroke-dasharray="3 3"/>`,
			x, plotTop-4, plotBottom, c.colour(muted))
		c.text(mark.Label, `x="%s" y="11" text-anchor="%s" font-size="11" fill="%s"`, x, r.markAnchor(i), c.colour(ink))
	}
}

func (r *Rate) markAnchor(i int) string {
	switch place := middle(r.Marks[i].Period, len(r.Points)); {
	case place > 0.85 || i+1 < len(r.Marks) && place > 0.1:
		return "end"
	case place < 0.15 || i > 0:
		return "start"
	}
	return "middle"
}

func (r *Rate) upgrade() upgrade {
	// An interval is a bar that stands on an invisible one.
	bars, u := timeChart(r.Periods, r.scale(), r.unit())
	stacked := charts.WithBarChartOpts(opts.BarChart{Stack: "interval", BarWidth: short(float64(r.intervalWidth()))})
	bars.AddSeries("low", nil, stacked, withData(r.percents(func(p Point) float64 { return p.Low })),
		charts.WithItemStyleOpts(opts.ItemStyle{Color: "transparent"}))
	bars.AddSeries("interval", nil, stacked, withData(r.percents(func(p Point) float64 { return p.High - p.Low })),
		charts.WithItemStyleOpts(opts.ItemStyle{Color: Flaky.variable(), Opacity: opts.Float(intervalOpacity)}))
	bars.Overlap(r.line())
	return u.with(bars)
}

// percents gives a value for each point, with ECharts' sign for a gap where there were no runs.
func (r *Rate) percents(value func(Point) float64) []any {
	data := make([]any, len(r.Points))
	for i, point := range r.Points {
		data[i] = rounded(r.factor() * value(point))
		if !point.Known {
			data[i] = "-"
		}
	}
	return data
}

// withData gives a series bare values, which take a third of the room of go-echarts' objects.
func withData(data any) charts.SeriesOpts {
	return charts.WithSeriesOpts(func(series *charts.SingleSeries) { series.Data = data })
}

func (r *Rate) line() *charts.Line {
	type styled struct {
		Value any            `json:"value"`
		Style opts.ItemStyle `json:"itemStyle"`
	}
	hollow := opts.ItemStyle{Color: paper.variable(), BorderColor: Flaky.variable(), BorderWidth: 1.5}
	data := r.percents(func(p Point) float64 { return p.Rate })
	for i, point := range r.Points {
		if point.Known && point.Partial {
			data[i] = styled{data[i], hollow}
		}
	}
	return charts.NewLine().AddSeries("rate", nil, withData(data), r.markLines(),
		charts.WithLineChartOpts(opts.LineChart{Symbol: "circle", SymbolSize: r.dotSize()}),
		charts.WithLineStyleOpts(opts.LineStyle{Width: 1.5}),
		charts.WithItemStyleOpts(opts.ItemStyle{Color: Flaky.variable()}))
}

func (r *Rate) markLines() charts.SeriesOpts {
	type markLine struct {
		Name  string     `json:"name"`
		XAxis int        `json:"xAxis"`
		Label opts.Label `json:"label"`
	}
	align := map[string]string{"start": "left", "middle": "center", "end": "right"}
	style := opts.MarkLineStyle{Symbol: []string{"none", "none"}, LineStyle: &opts.LineStyle{Color: muted.variable()}}
	lines := &opts.MarkLines{MarkLineStyle: style}
	for i, mark := range r.Marks {
		label := opts.Label{Formatter: "{b}", Color: ink.variable(), FontSize: 11, Align: align[r.markAnchor(i)]}
		lines.Data = append(lines.Data, markLine{mark.Label, mark.Period, label})
	}
	return charts.WithSeriesOpts(func(series *charts.SingleSeries) {
		if len(lines.Data) > 0 {
			series.MarkLines = lines
		}
	})
}

// factor turns a point's value into the number on the axis.
func (r *Rate) factor() float64 {
	if r.IsCount {
		return 1
	}
	return 100
}

func (r *Rate) unit() string {
	if r.IsCount {
		return ""
	}
	return "%"
}
