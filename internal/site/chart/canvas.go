package chart

import (
	"fmt"
	"html"
	"math"
	"strconv"
	"strings"

	"flakeboard/internal/site/label"
	"flakeboard/internal/text/plain"
)

// Tone is a colour, by the name of its CSS variable.
type Tone string

// The tones of data. Each of the four verdicts also has a texture of its own.
const (
	Flaky      Tone = "flaky"
	Regression Tone = "regression"
	Infra      Tone = "infra"
	Undecided  Tone = "undecided"
	Good       Tone = "good"
	Quiet      Tone = "quiet"

	ink   Tone = "ink"
	muted Tone = "muted"
	rule  Tone = "rule"
	paper Tone = "paper"
)

// fileColours stand in for the page's variables in a file. White text can be read on those that badges use.
var fileColours = map[Tone]string{
	Flaky: "#b45309", Regression: "#b4233c", Infra: "#4a6a9c", Undecided: "#6f7480", Good: "#1f7a4d",
	Quiet: "#b9c0cb", ink: "#1d2026", muted: "#5d6470", rule: "#e3e1dc", paper: "#ffffff",
}

// textures are drawn in the colour of the paper, on a tile of 6 by 6.
var textures = map[Tone]string{
	Regression: "M-1 1l2-2M0 6l6-6M5 7l2-2",
	Infra:      "M2 3h1.5",
	Undecided:  "M0 3h6",
}

func (t Tone) variable() string { return "var(--" + string(t) + ")" }

// canvas collects SVG.
type canvas struct {
	strings.Builder
	// id starts the ids within the SVG.
	id     string
	inPage bool
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

// text writes an element of escaped text, whose attributes are given as to printf.
func (c *canvas) text(text, attributes string, args ...any) {
	c.printf("<text %s>%s</text>", fmt.Sprintf(attributes, args...), escape(text))
}

func (c *canvas) colour(tone Tone) string {
	if c.inPage {
		return tone.variable()
	}
	return fileColours[tone]
}

// fill is a tone with its texture, which defineTexture must have written.
func (c *canvas) fill(tone Tone) string {
	if textures[tone] == "" {
		return c.colour(tone)
	}
	return "url(#" + c.id + string(tone) + ")"
}

// defineTexture keeps the pattern visible for the legend while an upgrade hides the plot around it.
func (c *canvas) defineTexture(tone Tone) {
	if texture := textures[tone]; texture != "" {
		c.printf(`<pattern id="%s%s" width="6" height="6" patternUnits="userSpaceOnUse" visibility="visible">`,
			c.id, tone)
		c.printf(`<rect width="6" height="6" fill="%s"/>`, c.colour(tone))
		c.printf(`<path d="%s" stroke="%s" stroke-width="1.2" opacity=".7"/></pattern>`, texture, c.colour(paper))
	}
}

// linked draws something as a link, within a page. The tables beside a chart hold the same links for a keyboard.
func (c *canvas) linked(href string, draw func()) {
	if href == "" || !c.inPage {
		draw()
		return
	}
	c.printf(`<a href="%s" tabindex="-1">`, escape(href))
	draw()
	c.WriteString("</a>")
}

// escape makes text safe in XML and in HTML.
func escape(text string) string { return html.EscapeString(plain.Line(text)) }

// short writes a coordinate to a tenth.
func short(x float64) string { return strconv.FormatFloat(math.Round(x*10)/10, 'f', -1, 64) }

// across writes a fraction of the width.
func across(x float64) string { return strconv.FormatFloat(math.Round(x*1e4)/100, 'f', -1, 64) + "%" }

// nameLimit is how many characters fit across a phone.
const nameLimit = 54

// labels shortens names that stand side by side.
func labels(names []string, limit int) []string {
	lines := make([]string, len(names))
	for i, name := range names {
		lines[i] = plain.Line(name)
	}
	return label.Shorten(lines, limit)
}

// name writes a label as text does. If the label is shorter than the whole name, the whole name is its tooltip.
func (c *canvas) name(shown, whole, attributes string, args ...any) {
	if shown == whole {
		c.text(shown, attributes, args...)
		return
	}
	c.printf("<text %s>%s<title>%s</title></text>", fmt.Sprintf(attributes, args...), escape(shown), escape(whole))
}

// clipStart shortens a name that stands alone. It keeps the end, since the end tells tests apart.
func clipStart(name string, limit int) string {
	if runes := []rune(plain.Line(name)); len(runes) > limit {
		return "…" + string(runes[len(runes)-limit+1:])
	}
	return plain.Line(name)
}
