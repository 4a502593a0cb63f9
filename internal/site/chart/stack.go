package chart

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Stack plots counts over time, as columns with one layer a series.
type Stack struct {
	Periods []Period
	// Series are listed from the bottom up.
	Series []Series
}

// Series is one layer of a Stack.
type Series struct {
	Name string
	Tone Tone
	// Counts has one entry a period.
	Counts []int
}

func (s *Stack) frame() frame {
	return frame{kind: "stack", height: timeHeight, left: timeLeft, legend: s.Series}
}

func (s *Stack) scale() scale {
	highest := 0
	for i := range s.Periods {
		total := 0
		for _, series := range s.Series {
			total += series.Counts[i]
		}
		highest = max(highest, total)
	}
	return newScale(float64(highest), 1)
}

// columnShare is how much of its period a column fills. With few periods, the columns still stay narrow.
func (s *Stack) columnShare() float64 { return min(0.7, 0.09*float64(len(s.Periods))) }

func (s *Stack) draw(c *canvas) {
	axis := s.scale()
	axis.draw(c, "")
	drawPeriods(c, s.Periods)
	width := s.columnShare() / float64(len(s.Periods))
	below := make([]int, len(s.Periods))
	for _, series := range s.Series {
		c.defineTexture(series.Tone)
		c.printf(`<g fill="%s">`, c.fill(series.Tone))
		for i, count := range series.Counts {
			if count == 0 {
				continue
			}
			bottom, top := axis.y(float64(below[i])), axis.y(float64(below[i]+count))
			c.printf(`<rect x="%s" y="%s" width="%s" height="%s"/>`,
				across(middle(i, len(s.Periods))-width/2), short(top), across(width), short(bottom-top))
			below[i] += count
		}
		c.WriteString("</g>")
	}
}

func (s *Stack) upgrade() upgrade {
	bars, u := timeChart(s.Periods, s.scale(), "")
	for _, series := range s.Series {
		// The page's script finds the texture by the series' id.
		bars.AddSeries(series.Name, nil, withData(series.Counts), charts.WithSeriesId(string(series.Tone)),
			charts.WithBarChartOpts(opts.BarChart{Stack: "all", BarWidth: across(s.columnShare())}),
			charts.WithItemStyleOpts(opts.ItemStyle{Color: series.Tone.variable()}))
	}
	return u.with(bars)
}
