package main

import (
	"errors"
	"syscall"
)

// countOpens returns how often any of the files was opened during some work.
func countOpens(files []string, work func() error) (int, error) {
	watcher, err := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	if err != nil {
		return 0, err
	}
	defer syscall.Close(watcher)
	for _, file := range files {
		if _, err := syscall.InotifyAddWatch(watcher, file, syscall.IN_OPEN); err != nil {
			return 0, err
		}
	}
	if err := work(); err != nil {
		return 0, err
	}
	// An event on a watched file carries no name, so all have one size.
	size, err := syscall.Read(watcher, make([]byte, 1<<20))
	if errors.Is(err, syscall.EAGAIN) {
		return 0, nil
	}
	return size / syscall.SizeofInotifyEvent, err
}
