package results

import "bytes"

// reportFormat is a format that fills a whole file.
type reportFormat struct {
	// matches looks at the start of the file.
	matches func(head []byte) bool
	read    func(*fileParser)
}

var reportFormats = []reportFormat{
	{isJUnit, readJUnit},
	{isTestNG, readTestNG},
	{isJenkins, readJenkins},
	{isTRX, readTRX},
	{isAllureXML, readAllureXML},
	{isCTRF, readCTRF},
	{isAllure, readAllure},
	{IsAllurePage, readAllurePage},
	{isLitJSON, readLitJSON},
	{isWebKit, readWebKit},
}

// logFormat is a runner's output, which may stand anywhere in a log.
type logFormat struct {
	// opens reports whether a run, or a fragment of one, can start with this
	// line, which is not empty. It sees every line of a build, so it must be quick.
	opens func(line []byte) bool
	start func(*fileParser) logParser
}

var logFormats = []logFormat{
	{opensLit, startLit},
	{opensGoJSON, startGoJSON},
	{opensGoText, startGoText},
	{opensGTest, startGTest},
	{opensRegrtest, startRegrtest},
	{opensPytest, startPytest},
	{opensTAP, startTAP},
	{opensCTest, startCTest},
	{opensCargo, startCargo},
	{opensNextest, startNextest},
	{opensMTR, startMTR},
	{opensVitest, startVitest},
	{opensJest, startJest},
	{opensPrinted, startPrinted},
}

// formatOf picks the way to read a file from its start. It returns nil for what cannot hold results.
func formatOf(head []byte) func(*fileParser) {
	head = bytes.TrimSpace(head)
	for _, format := range reportFormats {
		if format.matches(head) {
			return format.read
		}
	}
	if isBinary(head) || isMarkup(head) {
		return nil
	}
	return readLog
}

// isBinary allows for the stray control codes of a log.
func isBinary(head []byte) bool {
	head = head[:min(len(head), 1024)]
	controls := 0
	for _, b := range head {
		if b < '\a' || '\r' < b && b < '\x1b' {
			controls++
		}
	}
	return controls > 8 && controls > len(head)/20
}

// isMarkup knows web pages and other tools' XML. A log quoted in them is escaped, and would be misread.
func isMarkup(head []byte) bool {
	return hasAnyPrefix(bytes.ToLower(head[:min(len(head), len("<!doctype"))]), "<?xml", "<!doctype", "<html")
}
