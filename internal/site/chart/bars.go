package chart

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Bars compares a few named amounts. Each name stands above its bar, so that long names fit a narrow screen.
type Bars []Bar

// Bar is one amount.
type Bar struct {
	Name  string
	Value float64
	// Figure is the value as it is written at the bar's end.
	Figure    string
	Tip, Link string
	// Rest marks the bar that sums up all the others, or any that is there for comparison.
	Rest bool
}

const (
	barRow       = 34
	barThickness = 9
	// barReach leaves room for the figure after the longest bar.
	barReach = 0.86
)

func (b Bars) frame() frame { return frame{kind: "bars", height: barRow*len(b) + barRow/4} }

func (b Bars) axisEnd() float64 {
	longest := 1e-9
	for _, bar := range b {
		longest = max(longest, bar.Value)
	}
	return longest / barReach
}

func (b Bar) tone() Tone {
	if b.Rest {
		return Undecided
	}
	return Flaky
}

func (b Bars) labels() []string {
	names := make([]string, len(b))
	for i, bar := range b {
		names[i] = bar.Name
	}
	return labels(names, nameLimit)
}

func (b Bars) draw(c *canvas) {
	end, names := b.axisEnd(), b.labels()
	for i, bar := range b {
		y := i * barRow
		width := across(bar.Value / end)
		c.linked(bar.Link, func() {
			c.name(names[i], bar.Name, `y="%d" fill="%s"`, y+15, c.colour(ink))
			c.printf(`<rect y="%d" width="%s" height="%d" fill="%s"/>`, y+21, width, barThickness, c.colour(bar.tone()))
			c.text(bar.Figure, `x="%s" dx="5" y="%d" fill="%s"`, width, y+30, c.colour(muted))
		})
	}
}

func (b Bars) upgrade() upgrade {
	var u upgrade
	var data []opts.BarData
	for _, bar := range b {
		style := &opts.ItemStyle{Color: bar.tone().variable()}
		data = append(data, opts.BarData{Name: bar.Figure, Value: rounded(bar.Value), ItemStyle: style})
		u.add(bar.Tip, bar.Link)
	}
	bars := charts.NewBar()
	bars.SetGlobalOptions(
		grid(0, barRow/4, 0, 0),
		charts.WithTooltipOpts(opts.Tooltip{Trigger: "axis", AxisPointer: &opts.AxisPointer{Type: "none"}}),
		charts.WithXAxisOpts(opts.XAxis{Show: opts.Bool(false), Max: b.axisEnd()}),
		charts.WithYAxisOpts(opts.YAxis{
			Type: "category", Inverse: opts.Bool(true), AxisLine: &opts.AxisLine{Show: opts.Bool(false)},
			AxisLabel: &opts.AxisLabel{
				Color: ink.variable(), Inside: opts.Bool(true), Margin: 0.01, Interval: "0", VerticalAlign: "bottom",
			},
		}),
	)
	label := opts.Label{Show: opts.Bool(true), Position: "right", Formatter: "{b}", Color: muted.variable()}
	bars.SetXAxis(b.labels()).XYReversal().AddSeries("amount", data,
		charts.WithBarChartOpts(opts.BarChart{BarWidth: short(barThickness)}), charts.WithLabelOpts(label))
	return u.with(bars)
}
