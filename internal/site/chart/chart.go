// Package chart describes a chart once and draws it twice: as static SVG, and
// as an ECharts option that a page upgrades the SVG to.
//
// Within a page the SVG has no width of its own: places along it are
// percentages, so that it fills any screen while its text keeps its size. Its
// colours are the page's CSS variables. As a file it has a size and colours of its own.
package chart

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Chart is a plot with the words that explain it. All its text is plain.
type Chart struct {
	Title string
	// Units says what is measured, and Summary what the chart shows, for whoever cannot see it.
	Units, Summary string
	// Subject says whose figures these are. A file shows it, having no page around it.
	Subject string
	Plot    Plot
}

// Plot is one of Rate, Stack, Bars and Heatmap.
type Plot interface {
	frame() frame
	draw(*canvas)
	upgrade() upgrade
}

// frame is what surrounds a plot.
type frame struct {
	// kind names the plot for the page's style sheet and script.
	kind string
	// height is the plot's, and left the room that its labels need, in pixels.
	height, left int
	// minWidth, where it is set, is the width under which the plot scrolls.
	minWidth int
	legend   []Series
}

// upgrade is what the page's script needs to draw a plot with ECharts.
type upgrade struct {
	Option map[string]any `json:"option"`
	// Tips and Links are indexed like the data of each series. The script shows tips as text, never as HTML.
	Tips  []string `json:"tips"`
	Links []string `json:"links,omitempty"`
}

// HTML returns the chart as a figure within a page. The number tells it from
// the page's other charts. If upgradable, the figure also holds the ECharts option.
func (c *Chart) HTML(number int, upgradable bool) (string, error) {
	out := &canvas{id: fmt.Sprintf("chart%d", number), inPage: true}
	frame := c.Plot.frame()
	out.printf(`<figure class="chart %s"><figcaption><strong>%s</strong> <span>%s</span></figcaption>`,
		frame.kind, escape(c.Title), escape(c.Units))
	if len(frame.legend) > 0 {
		out.WriteString(`<ul class="legend">`)
		for _, series := range frame.legend {
			out.WriteString(`<li><svg width="12" height="12" aria-hidden="true">`)
			out.printf(`<rect width="12" height="12" rx="2" fill="%s"/></svg>`, out.fill(series.Tone))
			out.printf(`%s</li>`, escape(series.Name))
		}
		out.WriteString("</ul>")
	}
	out.printf(`<div class="plot" role="img" tabindex="0" aria-label="%s">`, escape(c.Alternative()))
	if frame.minWidth > 0 {
		out.printf(`<div style="min-width: %dpx">`, frame.minWidth)
	} else {
		out.WriteString("<div>")
	}
	out.printf(`<svg width="100%%" height="%d" overflow="visible" aria-hidden="true" font-size="12">`, frame.height)
	c.Plot.draw(out)
	out.WriteString("</svg></div></div>")
	if upgradable {
		// The encoder escapes < and >, so no text can end the script element.
		data, err := json.Marshal(c.Plot.upgrade())
		if err != nil {
			return "", fmt.Errorf("chart %q: %w", c.Title, err)
		}
		out.printf(`<script type="application/json">%s</script>`, data)
	}
	out.WriteString("</figure>\n")
	return out.String(), nil
}

// Alternative is the chart in words.
func (c *Chart) Alternative() string { return strings.TrimSpace(c.Title + ". " + c.Summary) }

const (
	fileWidth  = 820
	fileMargin = 16
	fontFamily = "system-ui,Segoe UI,Helvetica,Arial,sans-serif"
)

// File returns the chart as an SVG file.
func (c *Chart) File() []byte {
	out := &canvas{id: "chart"}
	frame := c.Plot.frame()
	top := 58
	if len(frame.legend) > 0 {
		top += 20
	}
	height := top + frame.height + fileMargin/2
	out.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="%s" font-size="12">`, fileWidth, height, fontFamily)
	out.printf(`<title>%s</title><desc>%s</desc>`, escape(c.Title), escape(c.Summary))
	out.printf(`<rect width="100%%" height="100%%" rx="6" fill="%s"/>`, out.colour(paper))
	out.text(c.Title, `x="%d" y="26" font-size="14" font-weight="600" fill="%s"`, fileMargin, out.colour(ink))
	out.text(c.Units, `x="%d" y="44" fill="%s"`, fileMargin, out.colour(muted))
	subject := labels([]string{c.Subject}, nameLimit)[0]
	out.text(subject, `x="%d" y="26" text-anchor="end" fill="%s"`, fileWidth-fileMargin, out.colour(muted))
	for i, series := range frame.legend {
		x := fileMargin + i*110
		out.printf(`<rect x="%d" y="56" width="12" height="12" rx="2" fill="%s"/>`, x, out.fill(series.Tone))
		out.text(series.Name, `x="%d" y="66" fill="%s"`, x+17, out.colour(ink))
	}
	out.printf(`<svg x="%d" y="%d" width="%d" height="%d" overflow="visible">`,
		fileMargin+frame.left, top, fileWidth-2*fileMargin-frame.left, frame.height)
	c.Plot.draw(out)
	out.WriteString("</svg></svg>\n")
	return []byte(out.String())
}
