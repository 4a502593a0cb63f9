//go:build !linux

package main

func countOpens([]string, func()) (opens int, counted bool) { return 0, false }
