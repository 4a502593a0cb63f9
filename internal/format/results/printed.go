package results

import (
	"bytes"
	"slices"
)

// printedParser reads a report that a job printed into its log, as with `cat results.xml`.
type printedParser struct {
	file   *fileParser
	text   []byte
	isJSON bool
	// root is the XML's outermost element, and depth counts those of its name that are open.
	root  string
	depth int
	ended bool
}

// litJSONStart is the first line after the brace, which alone would start too much else.
const litJSONStart = `  "__version__": [`

func opensPrinted(line []byte) bool {
	return string(line) == litJSONStart ||
		line[0] == '<' && (isJUnit(line) || isTestNG(line) || isTRX(line) ||
			bytes.Contains(line, []byte(testNGComment)))
}

func startPrinted(file *fileParser) logParser { return &printedParser{file: file} }

func (p *printedParser) read(line []byte) lineUse {
	if p.ended {
		return afterRun
	}
	if p.text == nil && string(line) == litJSONStart {
		p.text = []byte("{")
		p.isJSON = true
	}
	if p.text = append(append(p.text, line...), '\n'); len(p.text) > maxLine {
		p.file.in.refuseLine()
	}
	if p.isJSON {
		p.ended = string(line) == "}"
	} else {
		p.ended = p.closesRoot(line)
	}
	return taken
}

func (p *printedParser) closesRoot(line []byte) bool {
	if p.root == "" {
		if p.root, _ = firstElement(line); p.root == "" {
			return !bytes.Contains(line, []byte(testNGComment))
		}
	}
	for _, rest := range bytes.Split(line, []byte("<"+p.root))[1:] {
		if tag, _, _ := bytes.Cut(rest, []byte(">")); nameLength(rest) == 0 && !bytes.HasSuffix(tag, []byte("/")) {
			p.depth++
		}
	}
	p.depth -= bytes.Count(line, []byte("</"+p.root+">"))
	return p.depth <= 0
}

func (p *printedParser) finish() {
	at := slices.IndexFunc(reportFormats, func(format reportFormat) bool { return format.matches(p.text) })
	if at < 0 {
		return
	}
	log := p.file.in
	p.file.in = &input{source: bytes.NewReader(p.text), buffer: make([]byte, windowSize)}
	reportFormats[at].read(p.file)
	if err := p.file.in.failure(); err != nil {
		log.refuse(err)
	}
	p.file.in = log
}
