package chart

import (
	"math"
	"strings"
)

// Small is a chart that fits in a table's cell: SVG for a page, and characters for Markdown.
type Small struct{ SVG, Text string }

// Sparkline draws rates as small columns, scaled to the highest or to top, if that is
// higher. A period without runs is left blank, while a rate of zero keeps its baseline.
func Sparkline(points []Point, top float64, alternative string) Small {
	const step, height = 6, 20
	levels := []rune("▁▂▃▄▅▆▇█")
	highest := max(top, 1e-9)
	for _, point := range points {
		highest = max(highest, point.Rate)
	}
	var columns, baseline canvas
	var text strings.Builder
	for i, point := range points {
		share := point.Rate / highest
		switch {
		case !point.Known:
			text.WriteRune('·')
			continue
		case point.Rate == 0:
			baseline.printf("M%d %dv-1", i*step+2, height)
		default:
			columns.printf("M%d %dv-%d", i*step+2, height, 2+int(share*(height-2)))
		}
		text.WriteRune(levels[int(math.Ceil(share*float64(len(levels)-1)))])
	}
	var c canvas
	c.printf(`<svg width="%d" height="%d" stroke-width="4" role="img" aria-label="%s">`,
		len(points)*step, height, escape(alternative))
	c.printf(`<path d="%s" stroke="%s"/>`, &columns, Flaky.variable())
	c.printf(`<path d="%s" stroke="%s"/></svg>`, &baseline, Undecided.variable())
	return Small{c.String(), text.String()}
}

// Badge returns an SVG file with a label and, on a ground of the given tone, a message.
func Badge(label, message string, tone Tone) []byte {
	const padding = 7
	label, message = clipStart(label, 40), clipStart(message, 60)
	left, right := textWidth(label)+2*padding, textWidth(message)+2*padding
	var c canvas
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20" role="img">`, left+right)
	c.printf(`<title>%s: %s</title>`, escape(label), escape(message))
	c.printf(`<rect width="%d" height="20" rx="3" fill="#40454f"/>`, left+right)
	c.printf(`<path d="M%d 0h%dq3 0 3 3v14q0 3-3 3H%[1]dz" fill="%[3]s"/>`, left, right-3, c.colour(tone))
	c.WriteString(`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">`)
	c.text(label, `x="%d" y="14" textLength="%d"`, padding, left-2*padding)
	c.text(message, `x="%d" y="14" textLength="%d"`, left+padding, right-2*padding)
	c.WriteString("</g></svg>\n")
	return []byte(c.String())
}

// textWidth estimates the width of text in a badge. textLength makes up the difference.
func textWidth(text string) int {
	width := 0.0
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;·()fijlrt-", r):
			width += 4
		case strings.ContainsRune("%mwMW", r) || r > 0x2e7f:
			width += 10.5
		default:
			width += 6.8
		}
	}
	return int(math.Ceil(width))
}
