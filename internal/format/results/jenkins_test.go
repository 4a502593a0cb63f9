package results_test

import (
	"os"
	"testing"
)

func FuzzJenkins(f *testing.F) {
	sample, err := os.ReadFile("../jenkinsdata/testdata/junitResult.xml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(sample))
	f.Fuzz(checkAnyInput)
}
