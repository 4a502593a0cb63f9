package chart

import (
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Rate plots a rate over time, each point with its interval.
type Rate struct {
	Periods []Period
	// Points has one entry a period.
	Points []Point
	Marks  []Mark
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

func (r *Rate) kind() string     { return "rate" }
func (r *Rate) frame() frame     { return frame{timeHeight, timeLeft} }
func (r *Rate) legend() []Series { return nil }

// scale is in percent. The wide interval of a period with few runs may run off it, so as not to flatten the rest.
func (r *Rate) scale() scale {
	var rate, high float64
	for _, point := range r.Points {
		rate, high = max(rate, point.Rate), max(high, point.High)
	}
	if rate > 0 {
		high = min(high, 4*rate)
	}
	return newScale(100*high, 0.001)
}

func (r *Rate) intervalWidth() int { return min(12, max(3, 280/len(r.Points))) }

func (r *Rate) dotSize() int { return min(7, r.intervalWidth()) }

func (r *Rate) draw(c *canvas) {
	s := r.scale()
	s.draw(c, "%")
	drawPeriods(c, r.Periods)
	r.drawMarks(c)

	var intervals, line strings.Builder
	for i, point := range r.Points {
		if !point.Known {
			continue
		}
		x, pen := short(float64(2*i+1)), "M"
		if i > 0 && r.Points[i-1].Known {
			pen = "L"
		}
		intervals.WriteString("M" + x + " " + short(s.y(100*point.Low)) + "V" + short(s.y(100*point.High)))
		line.WriteString(pen + x + " " + short(s.y(100*point.Rate)))
	}
	c.printf(`<g stroke="%s" fill="%[1]s" stroke-width="1.5">`, c.colour(Flaky))
	c.stretch(2*len(r.Points), timeHeight)
	c.printf(`<path d="%s" stroke-width="%d" opacity="%v" vector-effect="non-scaling-stroke"/>`, &intervals, r.intervalWidth(), intervalOpacity)
	c.printf(`<path d="%s" fill="none" vector-effect="non-scaling-stroke"/></svg>`, &line)
	for i, point := range r.Points {
		if point.Known {
			r.drawDot(c, i, s.y(100*point.Rate))
		}
	}
	c.WriteString("</g>")
}

func (r *Rate) drawDot(c *canvas, i int, y float64) {
	c.printf(`<circle cx="%s" cy="%s" r="%s"`, across(middle(i, len(r.Points))), short(y), short(float64(r.dotSize()-1)/2))
	if r.Points[i].Partial {
		c.printf(` fill="%s"`, c.colour(paper))
	}
	c.WriteString("/>")
}

// drawMarks sets labels alternately left and right of their lines, so that those of neighbours stay apart.
func (r *Rate) drawMarks(c *canvas) {
	for i, mark := range r.Marks {
		x := across(middle(mark.Period, len(r.Points)))
		c.printf(`<line x1="%s" x2="%[1]s" y1="%d" y2="%d" stroke="%s" stroke-dasharray="3 3"/>`, x, plotTop-4, plotBottom, c.colour(muted))
		c.printf(`<text x="%s" y="11" text-anchor="%s" font-size="11" fill="%s">%s</text>`, x, r.markAnchor(i), c.colour(ink), escape(mark.Label))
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
	bars := charts.NewBar()
	bars.SetGlobalOptions(timeOptions(r.Periods, r.scale(), "%")...)
	bars.SetXAxis(labelsOf(r.Periods))
	stacked := charts.WithBarChartOpts(opts.BarChart{Stack: "interval", BarWidth: short(float64(r.intervalWidth()))})
	bars.AddSeries("low", nil, stacked, r.percents(func(p Point) float64 { return p.Low }),
		charts.WithItemStyleOpts(opts.ItemStyle{Color: "transparent"}))
	bars.AddSeries("interval", nil, stacked, r.percents(func(p Point) float64 { return p.High - p.Low }),
		charts.WithItemStyleOpts(opts.ItemStyle{Color: Flaky.variable(), Opacity: opts.Float(intervalOpacity)}))
	bars.Overlap(r.line())
	return timeUpgrade(optionOf(bars), r.Periods)
}

// percents gives a series its data, with ECharts' sign for a gap where there were no runs.
func (r *Rate) percents(value func(Point) float64) charts.SeriesOpts {
	data := make([]any, len(r.Points))
	for i, point := range r.Points {
		if data[i] = rounded(100 * value(point)); !point.Known {
			data[i] = "-"
		}
	}
	return withData(data)
}

// withData gives a series bare values, which take a third of the room of go-echarts' objects.
func withData(data any) charts.SeriesOpts {
	return charts.WithSeriesOpts(func(series *charts.SingleSeries) { series.Data = data })
}

func (r *Rate) line() *charts.Line {
	type hollow struct {
		Value any            `json:"value"`
		Style opts.ItemStyle `json:"itemStyle"`
	}
	data := make([]any, len(r.Points))
	for i, point := range r.Points {
		switch data[i] = rounded(100 * point.Rate); {
		case !point.Known:
			data[i] = "-"
		case point.Partial:
			data[i] = hollow{data[i], opts.ItemStyle{Color: paper.variable(), BorderColor: Flaky.variable(), BorderWidth: 1.5}}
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
	lines := &opts.MarkLines{MarkLineStyle: opts.MarkLineStyle{Symbol: []string{"none", "none"}, LineStyle: &opts.LineStyle{Color: muted.variable()}}}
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
