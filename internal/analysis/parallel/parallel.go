// Package parallel runs independent pieces of work on every core.
package parallel

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Try calls work for each index below n, and returns the first error.
func Try(n int, work func(i int) error) error {
	var workers errgroup.Group
	var next atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() (err error) {
			for i := next.Add(1) - 1; i < int64(n) && err == nil; i = next.Add(1) - 1 {
				err = work(int(i))
			}
			return err
		})
	}
	return workers.Wait()
}

// Each is Try for work that cannot fail.
func Each(n int, work func(i int)) {
	_ = Try(n, func(i int) error { work(i); return nil })
}
