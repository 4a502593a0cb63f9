package export

import (
	"bufio"
	"encoding/json"
	"iter"
	"strings"

	"github.com/jszwec/csvutil"
)

// writeJSON writes an array with a row on each line.
func writeJSON[Row any](out *bufio.Writer, rows iter.Seq[Row]) error {
	_, _ = out.WriteString("[") // A bufio.Writer repeats its first error on every later call.
	separator := "\n"
	for row := range rows {
		encoded, err := json.Marshal(row)
		if err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		if _, err := out.Write(encoded); err != nil {
			return err
		}
		separator = ",\n"
	}
	_, err := out.WriteString("\n]\n")
	return err
}

func writeCSV[Row any](out *bufio.Writer, rows iter.Seq[Row]) error {
	encoder := csvutil.NewEncoder(spreadsheetSafe{out})
	encoder.Tag = "json"
	if err := encoder.EncodeHeader(new(Row)); err != nil {
		return err
	}
	for row := range rows {
		if err := encoder.Encode(&row); err != nil {
			return err
		}
	}
	return nil
}

// spreadsheetSafe puts an apostrophe before what a spreadsheet would take for a formula. Unlike
// csv.Writer it also quotes semicolons and tabs, at which some spreadsheets would start a new cell.
type spreadsheetSafe struct{ out *bufio.Writer }

func (s spreadsheetSafe) Write(cells []string) error {
	for i, cell := range cells {
		if text := strings.TrimLeft(cell, " \t\r\n"); text != "" && strings.IndexByte("=+-@", text[0]) >= 0 {
			cell = "'" + cell
		}
		if strings.ContainsAny(cell, ",;\"\t\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		cells[i] = cell
	}
	_, err := s.out.WriteString(strings.Join(cells, ",") + "\n")
	return err
}
