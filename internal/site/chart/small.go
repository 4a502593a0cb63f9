package chart

import (
	"fmt"
	"math"
	"strconv"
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

// Run is one run of a test. Its tone is Good for a pass, and otherwise that of its verdict.
type Run struct {
	Tone      Tone
	Tip, Link string
}

// StripLength is the most runs that a strip shows.
const StripLength = 90

// runShapes tell failures apart without colour: each is a path from the foot of its place, and a letter.
var runShapes = map[Tone]struct{ path, letter string }{
	Flaky:      {"v-20", "F"},
	Regression: {"v-13", "R"},
	Infra:      {"v-5m0-3v-5m0-3v-4", "O"},
	Undecided:  {"v-5m0-11v-4", "?"},
}

// Strip draws the newest runs from left to right. Passes are low ticks, and failures stand out above them.
func Strip(runs []Run, alternative string) Small {
	const step, height = 4, 20
	runs = runs[max(0, len(runs)-StripLength):]
	passes := make([]byte, 0, 12*len(runs))
	tick := fmt.Sprintf(" %dv-5", height)
	var text strings.Builder
	failures := canvas{inPage: true}
	for i, run := range runs {
		x := i*step + 2
		shape, failed := runShapes[run.Tone]
		if !failed {
			passes = append(strconv.AppendInt(append(passes, 'M'), int64(x), 10), tick...)
			text.WriteString(".")
			continue
		}
		text.WriteString(shape.letter)
		failures.linked(run.Link, func() {
			failures.printf(`<path d="M%d %d%s" stroke="%s"><title>%s</title></path>`,
				x, height, shape.path, run.Tone.variable(), escape(run.Tip))
		})
	}
	var c canvas
	c.printf(`<span role="group" aria-label="%s"><svg width="100%%" height="%d" `, escape(alternative), height)
	c.printf(`viewBox="0 0 %d %d" preserveAspectRatio="none" stroke-width="3" `, StripLength*step, height)
	c.printf(`aria-hidden="true"><path d="%s" stroke="%s"/>%s</svg></span>`, passes, Quiet.variable(), &failures)
	return Small{c.String(), text.String()}
}

// StripKey is the mark that a strip gives to a failure of a tone.
func StripKey(tone Tone) Small {
	const svg = `<svg width="6" height="20" aria-hidden="true"><path d="M3 20%s" stroke-width="4" stroke="%s"/></svg>`
	return Small{fmt.Sprintf(svg, runShapes[tone].path, tone.variable()), runShapes[tone].letter}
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
