// Package progress tells a person what long work is doing: with a live line on a terminal,
// and with occasional plain lines in a CI log.
package progress

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"flakeboard/internal/text/plain"
)

const (
	terminalInterval = 100 * time.Millisecond
	logInterval      = 15 * time.Second
)

// Reporter writes messages and progress. It is safe for concurrent use. A nil Reporter writes nothing.
type Reporter struct {
	out      io.Writer
	columns  int // zero in a log
	interval time.Duration

	mu      sync.Mutex
	tasks   []*Task
	shownAt time.Time
	drawn   int // the length of the live line
}

// Task is a piece of work whose steps are counted.
type Task struct {
	reporter    *Reporter
	label       string
	done, total int
}

// New returns a Reporter that writes to stderr.
func New(stderr io.Writer) *Reporter {
	if columns := terminalColumns(stderr); columns > 0 {
		return &Reporter{out: stderr, columns: columns, interval: terminalInterval}
	}
	return &Reporter{out: stderr, interval: logInterval}
}

func terminalColumns(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" || os.Getenv("CI") != "" {
		return 0
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return columns
}

// Say writes a permanent line, without any control codes or line ends.
func (r *Reporter) Say(format string, args ...any) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.erase()
	fmt.Fprintln(r.out, plain.Line(fmt.Sprintf(format, args...)))
}

// Start begins a task of total steps, or of an unknown number if total is zero.
// A task that ends quickly shows nothing.
func (r *Reporter) Start(label string, total int) *Task {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.tasks) == 0 {
		r.shownAt = time.Now()
	}
	task := &Task{reporter: r, label: plain.Line(label), total: total}
	r.tasks = append(r.tasks, task)
	return task
}

// Add counts n more steps as done.
func (t *Task) Add(n int) {
	if t == nil {
		return
	}
	r := t.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	t.done += n
	if len(r.tasks) > 0 && time.Since(r.shownAt) >= r.interval {
		r.show()
	}
}

// Done ends the task. Calling it again does nothing.
func (t *Task) Done() {
	if t == nil {
		return
	}
	r := t.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tasks = slices.DeleteFunc(r.tasks, func(other *Task) bool { return other == t })
	r.erase()
}

func (t *Task) status() string {
	if t.total <= 0 || t.done > t.total {
		return t.label + ": " + plain.Number(t.done)
	}
	return fmt.Sprintf("%s: %s of %s (%d%%)", t.label, plain.Number(t.done), plain.Number(t.total), 100*t.done/t.total)
}

func (r *Reporter) show() {
	r.shownAt = time.Now()
	statuses := make([]string, len(r.tasks))
	for i, task := range r.tasks {
		statuses[i] = task.status()
	}
	line := strings.Join(statuses, "; ")
	if r.columns == 0 {
		fmt.Fprintln(r.out, line)
		return
	}
	line = plain.Clip(line, r.columns-1)
	fmt.Fprintf(r.out, "\r%-*s", r.drawn, line)
	r.drawn = utf8.RuneCountInString(line)
}

// erase blanks the live line with spaces, which old Windows consoles understand too.
func (r *Reporter) erase() {
	if r.drawn > 0 {
		fmt.Fprintf(r.out, "\r%*s\r", r.drawn, "")
		r.drawn = 0
	}
}
