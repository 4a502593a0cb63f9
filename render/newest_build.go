package render

import (
	"fmt"
	"time"
)

// newestBuildScript tells site.js the time of the newest build. If the pages held that time, each new build would
// change every page. It is a script and not JSON, because a page that is opened from file:// cannot fetch.
const newestBuildScript = "data/newest-build.js"

func (w *writer) writeNewestBuild() error {
	var newest string
	if end := w.view.Site.End; !end.IsZero() {
		newest = end.Format(time.RFC3339)
	}
	return w.stage.Write(newestBuildScript, fmt.Appendf(nil, "document.documentElement.dataset.newestBuild = %q;\n", newest))
}
