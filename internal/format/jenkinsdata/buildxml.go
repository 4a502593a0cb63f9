package jenkinsdata

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"flakeboard/internal/text/textfile"
)

// maxBuildXML is the most bytes in a build.xml, which is read whole.
const maxBuildXML = 64 << 20

var (
	// Jenkins writes XML 1.1, which Go's decoder refuses. It differs from 1.0 in allowing control codes, such as "&#x1b;".
	onlyXML11 = regexp.MustCompile(`<\?xml[^>]*>|&#x0*1?[0-9a-fA-F];`)
	buildRoot = regexp.MustCompile(`^\s*(?:<\?[^>]*>\s*|<!--(?s:.*?)-->\s*)*` +
		`<(?:build|[\w-]+-build|matrix-run|[\w.]+\.\w*(?:Build|Run))[\s>]`)
)

// SavedBuild is what a build.xml holds.
type SavedBuild struct {
	Build
	// Branch is set where a multibranch project states the branch.
	Branch string
	// IsMatrix marks a build that only starts its configurations, which have builds of their own.
	IsMatrix bool
}

type buildXML struct {
	XMLName   xml.Name
	Number    string `xml:"number"`
	Timestamp int64  `xml:"timestamp"`
	StartTime int64  `xml:"startTime"`
	Duration  int64  `xml:"duration"`
	Result    string `xml:"result"`
	Completed string `xml:"completed"`
	BuiltOn   string `xml:"builtOn"`
	Actions   struct {
		All []actionXML `xml:",any"`
	} `xml:"actions"`
}

type actionXML struct {
	Hash     string   `xml:"revision>hash"`
	PullHash string   `xml:"revision>pullHash"`
	Head     string   `xml:"revision>head>name"`
	Remotes  []string `xml:"remoteUrls>string"`
	// Built holds the last build of every branch that the job has ever built.
	Built []struct {
		Branch   string `xml:"string"`
		Number   int    `xml:"hudson.plugins.git.util.Build>hudsonBuildNumber"`
		Marked   string `xml:"hudson.plugins.git.util.Build>marked>sha1"`
		Revision string `xml:"hudson.plugins.git.util.Build>revision>sha1"`
	} `xml:"buildsByBranchName>entry"`
	Parameters struct {
		All []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:",any"`
	} `xml:"parameters"`
}

// IsBuildXML tells Jenkins's build.xml from another file of that name, such as Ant's, by the start of the file.
func IsBuildXML(file io.Reader) bool {
	const headSize = 1024
	head, _ := io.ReadAll(io.LimitReader(textfile.OpenLines(file), headSize)) // ReadBuildXML reports any error.
	return buildRoot.Match(head)
}

// ReadBuildXML reads a build.xml. Only old versions of Jenkins state the Number there.
func ReadBuildXML(file io.Reader) (SavedBuild, error) {
	text, err := textfile.ReadAll(textfile.OpenLines(file), maxBuildXML)
	if err != nil {
		return SavedBuild{}, err
	}
	var record buildXML
	if err = xml.NewDecoder(strings.NewReader(onlyXML11.ReplaceAllString(text, ""))).Decode(&record); err == nil &&
		cmp.Or(record.Timestamp, record.StartTime) <= 0 {
		err = errors.New("it has no <timestamp>")
	}
	if err != nil {
		return SavedBuild{}, fmt.Errorf("this is not a whole record of a Jenkins build (%w); copy it again from the server", err)
	}
	saved := SavedBuild{IsMatrix: record.XMLName.Local == "matrix-build", Build: Build{
		Number: record.Number, Start: time.UnixMilli(cmp.Or(record.Timestamp, record.StartTime)).UTC(),
		Duration: time.Duration(record.Duration) * time.Millisecond, Result: strings.TrimSpace(record.Result),
		Running: record.Result == "" || record.Completed == "false", Worker: record.BuiltOn, Parameters: map[string]string{},
	}}
	for _, action := range record.Actions.All {
		saved.add(action)
	}
	return saved, nil
}

func (s *SavedBuild) add(action actionXML) {
	s.Revision, s.Branch = cmp.Or(s.Revision, action.PullHash, action.Hash), cmp.Or(s.Branch, action.Head)
	for _, parameter := range action.Parameters.All {
		s.Parameters[parameter.Name] = parameter.Value
	}
	var checkout Checkout
	newest := 0
	for _, built := range action.Built {
		if built.Number > newest {
			newest, checkout = built.Number, Checkout{cmp.Or(action.Remotes...), built.Branch, cmp.Or(built.Revision, built.Marked)}
		}
	}
	if checkout.Revision != "" {
		s.Checkouts = append(s.Checkouts, checkout)
	}
}
