package jenkinsdata_test

import (
	"strings"
	"testing"

	"flakeboard/internal/format/jenkinsdata"
)

func FuzzBuildXML(f *testing.F) {
	f.Add(`<?xml version='1.1'?><flow-build><actions><a><revision><hash>abc</hash></revision></a></actions>` +
		`<timestamp>1700000000000</timestamp><result>SUCCESS</result><description>&#x1b;</description></flow-build>`)
	f.Fuzz(func(t *testing.T, text string) {
		saved, err := jenkinsdata.ReadBuildXML(strings.NewReader(text))
		if err == nil && (saved.Start.IsZero() || saved.Result == "" && !saved.Running) {
			t.Errorf("a build without a time, or finished without a result: %+v", saved)
		}
	})
}
