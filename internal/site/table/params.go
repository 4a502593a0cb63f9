package table

// These are counts of characters.
const (
	// htmlNameLimit is two lines on a phone. The whole name is in the tooltip, and on the page that the name links to.
	htmlNameLimit = 96
	// marksNameLimit is lower, because a name beside marks has less than half of a phone's width.
	marksNameLimit = 48
	// markdownNameLimit is higher, because Markdown has no tooltips.
	markdownNameLimit = 160
	// wideColumnFrom is about half of a phone's width. It is more than a date with its time.
	wideColumnFrom = 24
)
