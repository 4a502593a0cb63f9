package render

import (
	"fmt"

	"flakeboard/internal/report/check"
)

// writeGateIndex writes the files that check, run and repeat read with --site.
func (w *writer) writeGateIndex() error {
	files, err := check.Publish(&w.view.Core)
	if err != nil {
		return fmt.Errorf("cannot build the index for --site: %w", err)
	}
	w.gateIndex = files
	for name, data := range files {
		if err := w.stage.Write(check.Folder+name, data); err != nil {
			return err
		}
	}
	return nil
}
