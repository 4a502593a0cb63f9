package main

import (
	"errors"
	"syscall"
)

// countOpens returns how often any of the files was opened during some work.
func countOpens(files []string, work func()) (opens int, counted bool) {
	watcher := must(syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC))
	defer syscall.Close(watcher)
	for _, file := range files {
		must(syscall.InotifyAddWatch(watcher, file, syscall.IN_OPEN))
	}
	work()
	// An event on a watched file carries no name, so all have one size.
	size, err := syscall.Read(watcher, make([]byte, 1<<20))
	if errors.Is(err, syscall.EAGAIN) {
		return 0, true
	}
	return must(size, err) / syscall.SizeofInotifyEvent, true
}
