package view

import (
	"strings"

	"flakeboard/internal/report"
	"flakeboard/internal/site/search"
)

// addCauses adds the causes that have a page. A test's only cause is found as that test.
func (x *indexer) addCauses() error {
	x.Begin("Cause")
	for _, cause := range keep(x.Causes, (*report.Cause).HasPage) {
		type counted = report.Counted[*report.Signature]
		shown, err := x.NewestOutput(cause.Failures)
		if err != nil {
			return err
		}
		entry := search.Entry{
			Name: causeName(cause), Status: cause.Status.String(), Page: cause.Path,
			Note:  when(cause.IsNamedByError(), "%s", causeTests(cause)),
			Words: strings.Join(signatureKeys(cause), " "),
		}
		if x.Config.FailureOutput.Publish {
			entry.Errors = transform(cause.Signatures, func(s counted) string { return s.Item.Title })
		}
		x.Add(entry)
		x.addErrorLines(cause.Failures)
		x.AddOutput(shown.Output)
	}
	return nil
}

// signatureKeys returns the keys under which exports list the errors of a cause.
func signatureKeys(cause *report.Cause) []string {
	return transform(cause.Signatures, func(s report.Counted[*report.Signature]) string { return s.Item.Key })
}
