package gate

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/cienv"
)

// Saver writes the attempts of one job where a files source reads them as one build.
type Saver struct {
	Dir string
	Job cienv.Job
	// Secrets hides secrets in every file that is written.
	Secrets *strings.Replacer

	// start is that of the first attempt, and last is the number of the attempt that was saved last.
	start time.Time
	last  int
}

// runFile is a run.json.
type runFile struct {
	Builder  string    `json:"builder,omitempty"`
	Build    string    `json:"build"`
	Attempt  int       `json:"attempt"`
	Revision string    `json:"revision,omitempty"`
	Branch   string    `json:"branch,omitempty"`
	Change   string    `json:"change,omitempty"`
	URL      string    `json:"url,omitempty"`
	Time     time.Time `json:"time"`
	// Duration is in seconds.
	Duration float64 `json:"duration"`
}

// Save writes the job's next attempt. It never overwrites a saved attempt.
func (s *Saver) Save(a *Attempt) error {
	if s.start.IsZero() {
		s.start, s.last = a.Start.UTC(), s.Job.Reruns*attemptsPerJob
	}
	s.last++
	facts := runFile{
		Builder: s.Job.Builder, Build: cmp.Or(s.Job.Build, s.start.Format("20060102150405.000")), Attempt: s.last,
		Revision: s.Job.Revision, Branch: s.Job.Branch, Change: s.Job.Change, URL: withoutLogin(s.Job.URL),
		Time: a.Start.UTC(), Duration: a.Duration.Round(time.Millisecond).Seconds(),
	}
	folder, err := newFolder(filepath.Join(s.Dir, folderName(facts.Builder), folderName(facts.Build)), facts.Attempt)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(facts, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, "run.json"), []byte(s.Secrets.Replace(string(text))+"\n"), 0o644); err != nil {
		return err
	}
	return s.copyFiles(a, folder)
}

// newFolder makes an attempt's folder. A second command of the same job, such as a shard, gets a folder beside it.
func newFolder(build string, attempt int) (string, error) {
	if err := os.MkdirAll(build, 0o755); err != nil {
		return "", err
	}
	folder := filepath.Join(build, fmt.Sprint("attempt-", attempt))
	for part := 2; ; part++ {
		if err := os.Mkdir(folder, 0o755); !errors.Is(err, fs.ErrExist) {
			return folder, err
		}
		folder = filepath.Join(build, fmt.Sprint("part-", part, "-attempt-", attempt))
	}
}

func (s *Saver) copyFiles(a *Attempt, folder string) error {
	log := "output.log"
	if len(a.Reports) > 0 {
		// A files source skips hidden files. It might otherwise count a test twice, by two spellings of its name.
		log = ".output.log"
	}
	if err := s.copyMasked(a.Log, filepath.Join(folder, log)); err != nil {
		return err
	}
	for _, report := range a.Reports {
		// A report keeps its folders, so that its step has the same name in every build.
		parts := strings.Split(filepath.ToSlash(filepath.Clean(report.Path)), "/")
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		for i, part := range parts {
			parts[i] = folderName(part)
		}
		if err := s.copyMasked(report.Copy, filepath.Join(folder, "reports", filepath.Join(parts...))); err != nil {
			return err
		}
	}
	return nil
}

// copyMasked copies a file line by line, so that a large log needs little memory.
func (s *Saver) copyMasked(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	reader, writer := bufio.NewReader(source), bufio.NewWriter(target)
	for err == nil {
		var line string
		line, err = reader.ReadString('\n')
		_, _ = s.Secrets.WriteString(writer, line) // Flush returns the error.
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, writer.Flush(), target.Close())
}

var notInFileName = regexp.MustCompile(`^\.|\.$|[^\w.-]+`)

// folderName makes a name safe as one level of a path on any system. Different names stay different.
func folderName(name string) string {
	const longest = 100
	safe := notInFileName.ReplaceAllString(name, "_")
	if safe == name && len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%x_%s", sum[:3], safe[max(0, len(safe)-longest):])
}

// withoutLogin removes a user name, a password and a query from an address, since any of them may be a secret.
func withoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}
