package results

import (
	"encoding/json"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/shuffle"
)

// seeds holds the shuffle seeds of a file, as the options that shuffle.Options returns.
type seeds struct {
	// ofFile is the seed of a runner that has one seed for the whole run. isAmbiguous means that the file has several.
	ofFile      string
	isAmbiguous bool
	// go test has a seed for each package. In text, the seed is pending until a summary names the package.
	ofPackage map[string]string
	pending   string
}

func (s *seeds) read(line []byte) {
	options := shuffle.Options(line)
	switch {
	case options == "" && s.pending != "":
		if summary, ok := parseGoSummary(line); ok {
			s.setPackage(summary.name, s.pending)
			s.pending = ""
		}
	case options == "":
	case !strings.HasPrefix(options, shuffle.GoOption):
		s.isAmbiguous = s.isAmbiguous || s.ofFile != "" && s.ofFile != options
		s.ofFile = options
	default:
		s.readGoSeed(line, options)
	}
}

// readGoSeed is apart from read because event is allocated on the heap, and read sees every line of a log.
func (s *seeds) readGoSeed(line []byte, options string) {
	var event goEvent
	if json.Unmarshal(line, &event) == nil {
		s.setPackage(event.Package, options)
	} else {
		s.pending = options
	}
}

func (s *seeds) setPackage(name, options string) {
	if s.ofPackage == nil {
		s.ofPackage = map[string]string{}
	}
	s.ofPackage[name] = options
}

// giveTo sets the Shuffle of each failure whose seed is known.
func (s *seeds) giveTo(steps []history.Step) {
	for _, step := range steps {
		for i := range step.Failures {
			step.Failures[i].Shuffle = s.of(step.Failures[i].Test)
		}
	}
}

func (s *seeds) of(test string) string {
	// A Go test is named like "example.org/shop.TestDial".
	for i := range len(test) {
		if test[i] == '.' && s.ofPackage[test[:i]] != "" {
			return s.ofPackage[test[:i]]
		}
	}
	if s.isAmbiguous {
		return ""
	}
	return s.ofFile
}
