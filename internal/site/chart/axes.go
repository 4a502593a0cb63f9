package chart

import (
	"math"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"

	"flakeboard/internal/text/plain"
)

// Period is one step along a time axis, such as a week.
type Period struct {
	// Label is short, for the axis. Tip gives the period's figures in full, on one or more lines.
	Label, Tip string
	Link       string
}

// The plots over time share a frame, so that they line up side by side.
const (
	timeHeight = 210
	timeLeft   = 44
	timeRight  = 10
	plotTop    = 20
	plotBottom = timeHeight - 24
	// maxTimeLabels fit on a phone.
	maxTimeLabels = 5
	// zoomFrom is the number of periods from which a slider has something to zoom into.
	zoomFrom = 2
)

// scale is a value axis from zero, with round steps.
type scale struct {
	step  float64
	steps int
}

func newScale(highest, leastStep float64) scale {
	highest = max(highest, leastStep)
	magnitude := math.Pow(10, math.Floor(math.Log10(highest/5)))
	step := 10 * magnitude
	for _, factor := range []float64{5, 2, 1} {
		if factor*magnitude*5 >= highest {
			step = factor * magnitude
		}
	}
	step = max(step, leastStep)
	return scale{step, int(math.Ceil(highest/step - 1e-9))}
}

func (s scale) top() float64 { return rounded(s.step * float64(s.steps)) }

// y is the place of a value. What is off the scale stops at its top.
func (s scale) y(value float64) float64 {
	return plotBottom - min(value/s.top(), 1)*(plotBottom-plotTop)
}

func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }

func (s scale) draw(c *canvas, unit string) {
	c.printf(`<g text-anchor="end" fill="%s">`, c.colour(muted))
	for i := range s.steps + 1 {
		value := rounded(s.step * float64(i))
		y := math.Round(s.y(value))
		c.printf(`<rect y="%v" width="100%%" height="1" fill="%s"/>`, y, c.colour(rule))
		c.text(compact(value)+unit, `x="-8" y="%v"`, y+4)
	}
	c.WriteString("</g>")
}

// compact writes an axis value in a few characters.
func compact(value float64) string {
	switch {
	case value >= 1e6:
		return short(value/1e6) + "M"
	case value >= 1e3:
		return short(value/1e3) + "k"
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// middle is the place of the middle of a period, as a fraction of the width.
func middle(i, periods int) float64 { return (float64(i) + 0.5) / float64(periods) }

// drawPeriods labels the newest period, and a few before it.
func drawPeriods(c *canvas, periods []Period) {
	c.printf(`<g text-anchor="middle" fill="%s">`, c.colour(muted))
	stride := (len(periods) + maxTimeLabels - 1) / maxTimeLabels
	for i := len(periods) - 1; i >= 0; i -= stride {
		c.text(periods[i].Label, `x="%s" y="%d"`, across(middle(i, len(periods))), plotBottom+18)
	}
	c.WriteString("</g>")
}

// timeChart starts an ECharts chart whose axes are like those that are drawn here.
func timeChart(periods []Period, s scale, unit string) (*charts.Bar, upgrade) {
	var u upgrade
	var labels []string
	for _, period := range periods {
		labels = append(labels, period.Label)
		u.add(period.Tip, period.Link)
	}
	bars := charts.NewBar().SetXAxis(labels)
	bottom := timeHeight - plotBottom
	if len(periods) >= zoomFrom {
		bottom += 22
		bars.SetGlobalOptions(charts.WithDataZoomOpts(opts.DataZoom{Type: "slider", End: 100}))
	}
	bars.SetGlobalOptions(
		grid(timeLeft, plotTop, timeRight, bottom),
		charts.WithTooltipOpts(opts.Tooltip{Trigger: "axis", AxisPointer: &opts.AxisPointer{Type: "shadow"}}),
		charts.WithXAxisOpts(opts.XAxis{
			Type:      "category",
			AxisLabel: &opts.AxisLabel{Color: muted.variable(), HideOverlap: opts.Bool(true)},
			AxisLine:  &opts.AxisLine{LineStyle: &opts.LineStyle{Color: rule.variable()}},
		}),
		charts.WithYAxisOpts(opts.YAxis{
			Max: s.top(), MinInterval: s.step, MaxInterval: s.step,
			AxisLabel: &opts.AxisLabel{Color: muted.variable(), Formatter: types.FuncStr("{value}" + unit)},
			SplitLine: &opts.SplitLine{LineStyle: &opts.LineStyle{Color: rule.variable()}},
		}),
	)
	return bars, u
}

func grid(left, top, right, bottom int) charts.GlobalOpts {
	return charts.WithGridOpts(opts.Grid{
		Left: strconv.Itoa(left), Right: strconv.Itoa(right), Top: strconv.Itoa(top), Bottom: strconv.Itoa(bottom),
	})
}

// with takes the option from a chart. go-echarts' own renderers are never used: they do not escape names.
func (u upgrade) with(chart interface {
	Validate()
	JSON() map[string]any
}) upgrade {
	chart.Validate()
	u.Option = chart.JSON()
	// The figure has its own title and legend, and the page its own colours.
	for _, unused := range []string{"title", "legend", "toolbox", "color"} {
		delete(u.Option, unused)
	}
	return u
}

func (u *upgrade) add(tip, link string) {
	u.Tips = append(u.Tips, plain.Text(tip))
	u.Links = append(u.Links, link)
}
