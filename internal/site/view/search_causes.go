package view

import (
	"flakeboard/internal/report"
	"flakeboard/internal/site/search"
)

func (x *indexer) addCauses() error {
	x.Begin("Cause")
	for _, cause := range keep(x.Causes, (*report.Cause).HasPage) {
		x.Add(search.Entry{
			Name: causeName(cause), Status: cause.Status.String(), Note: when(cause.IsNamedByError(), "%s", causeTests(cause)), Page: cause.Path,
		})
		x.addErrorLines(cause.Failures)
	}
	return nil
}

func (x *indexer) addSignatures() error {
	x.Begin("Error")
	for _, signature := range x.Signatures {
		tests := transform(signature.Tests, func(test report.Counted[*report.Test]) string {
			return shortName(test.Item.Name)
		})
		x.Add(search.Entry{
			Name: x.signatureLink(signature.Signature).Name, Note: "In " + listed(tests, 1), Page: signature.Path,
			Words: signature.Key,
		})
		x.addErrorLines(signature.Failures)
		shown, err := x.NewestOutput(signature.Failures)
		if err != nil {
			return err
		}
		x.AddOutput(shown.Output)
	}
	return nil
}
