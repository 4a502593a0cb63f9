package view

import (
	"cmp"

	"flakeboard/internal/site/chart"
	"flakeboard/internal/site/markdown"
)

type chartSettings struct {
	blockSettings
	Title string `toml:"title"`
	Kind  string `toml:"kind"`
}

// drawing is a chart block, and the page that its links start from.
type drawing struct {
	*query
	links markdown.Links
	// kind chooses among a flake's clues.
	kind string
}

type chartSources = map[string]source[func(drawing) *chart.Chart]

// sharedCharts are the charts that belong to no single kind of page.
func sharedCharts() chartSources {
	return chartSources{
		"rate":     {"week platform builder test cause issue", false, drawing.rate},
		"failures": {"week test cause signature", false, drawing.failureChart},
		"builds":   {"week platform builder", false, drawing.buildChart},
		"harm":     {"week platform builder", false, drawing.harm},
	}
}

// Chart answers a chart block, and names its data. The chart is nil where there is nothing to draw.
func (v *View) Chart(
	page Subject, block markdown.Block, links markdown.Links) (c *chart.Chart, data string, err error,
) {
	d, err := decode[chartSettings](v, block)
	if err != nil {
		return nil, "", err
	}
	settings := d.settings
	if err := checkClueKind(block, settings); err != nil {
		return nil, "", err
	}
	page, _ = withoutOwner(page)
	q, answer, err := resolve(v, page, block, settings.blockSettings, d.choices, v.charts)
	if err != nil || len(v.Weeks) == 0 {
		return nil, "", err
	}
	if c = answer(drawing{q, links, settings.Kind}); c != nil {
		c.Title, c.Subject = cmp.Or(settings.Title, c.Title), q.subjectName()+when(v.Site.Simulated, " (simulated)")
	}
	return c, settings.Data, nil
}

func (q *query) subjectName() string {
	if _, name, _ := identify(q.subject); q.subject != nil && q.week == nil {
		return name
	}
	return q.Site.Title
}

func (d drawing) href(page string) string { return d.links.Relative("/" + page) }
