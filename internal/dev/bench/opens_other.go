//go:build !linux

package main

import "errors"

func countOpens([]string, func() error) (int, error) { return 0, errors.ErrUnsupported }
