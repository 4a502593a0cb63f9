package gate

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// output copies what a process writes to the user's streams and to a log.
type output struct {
	readers, writers []*os.File
	copying          sync.WaitGroup

	mutex  sync.Mutex
	log    io.Writer
	logErr error
}

// captureOutput connects a process that has not yet started.
func captureOutput(process *exec.Cmd, stdout, stderr, log io.Writer) (*output, error) {
	o := &output{log: log}
	streams := []io.Writer{stdout, stderr}
	if isSameStream(stdout, stderr) {
		// Only a single pipe keeps the exact order of the lines.
		streams = streams[:1]
	}
	for _, stream := range streams {
		reader, writer, err := os.Pipe()
		if err != nil {
			o.closeWriters()
			return nil, err
		}
		o.readers, o.writers = append(o.readers, reader), append(o.writers, writer)
		o.copying.Go(func() { o.copy(reader, stream) })
	}
	process.Stdout, process.Stderr = o.writers[0], o.writers[len(o.writers)-1]
	return o, nil
}

// isSameStream reports whether two streams lead to one place, such as a terminal or a CI job's log.
func isSameStream(a, b io.Writer) bool {
	fileA, okA := a.(*os.File)
	fileB, okB := b.(*os.File)
	if !okA || !okB {
		return a == b
	}
	infoA, errA := fileA.Stat()
	infoB, errB := fileB.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// closeWriters leaves the process as the only writer, so that the pipes end when it does.
func (o *output) closeWriters() {
	for _, writer := range o.writers {
		writer.Close()
	}
}

// copy passes bytes on at once, but logs whole lines, so that one stream does not cut a line of the other.
func (o *output) copy(pipe *os.File, stream io.Writer) {
	defer pipe.Close()
	buffer := make([]byte, pipeSize)
	var unlogged []byte
	for isLast := false; !isLast; {
		n, err := pipe.Read(buffer)
		isLast = err != nil
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// A slow stream may have left output in the pipe.
			_ = pipe.SetReadDeadline(time.Now().Add(outputGrace))
			n, _ = pipe.Read(buffer)
		}
		if stream != nil && n > 0 {
			_, _ = stream.Write(buffer[:n]) // The log must be whole even if nobody reads the stream.
		}
		unlogged = append(unlogged, buffer[:n]...)
		end := bytes.LastIndexByte(unlogged, '\n') + 1
		if isLast || len(unlogged) > pipeSize {
			end = len(unlogged)
		}
		o.writeLog(unlogged[:end])
		unlogged = append(unlogged[:0], unlogged[end:]...)
	}
}

func (o *output) writeLog(lines []byte) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.logErr == nil && len(lines) > 0 {
		_, o.logErr = o.log.Write(lines)
	}
}

// finish waits for the rest of the output after the command has ended, and calls endChildren.
// It returns the first error in writing the log.
func (o *output) finish(endChildren func()) error {
	copied := make(chan struct{})
	go func() {
		o.copying.Wait()
		close(copied)
	}()
	select {
	case <-copied:
	case <-time.After(outputGrace):
	}
	endChildren()
	// A daemon that left the process group may hold a pipe open for ever.
	for _, reader := range o.readers {
		_ = reader.SetReadDeadline(time.Now())
	}
	<-copied
	return o.logErr
}
