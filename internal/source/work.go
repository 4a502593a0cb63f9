package source

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"flakeboard/internal/text/progress"
)

// Worker handles one item after another.
type Worker[T any] func(ctx context.Context, item T) error

// Each hands the items, in order, to so many workers, and stops at the first error. It counts them as steps of the
// task, and clears the slice, so that an item's memory is free once it is handled.
func Each[T any](ctx context.Context, task *progress.Task, items []T, workers int, newWorker func() Worker[T]) error {
	defer task.Done()
	queue := make(chan T, len(items))
	for _, item := range items {
		queue <- item
	}
	close(queue)
	clear(items)
	group, ctx := errgroup.WithContext(ctx)
	for range min(workers, len(items)) {
		group.Go(func() error {
			handle := newWorker()
			for item := range queue {
				if err := handle(ctx, item); err != nil {
					return err
				}
				task.Add(1)
			}
			return nil
		})
	}
	return group.Wait()
}

// ShareOfTime returns a context that ends after one of so many equal parts of the time left, if that is limited.
func ShareOfTime(ctx context.Context, parts int) (context.Context, context.CancelFunc) {
	if deadline, limited := ctx.Deadline(); limited {
		return context.WithTimeout(ctx, time.Until(deadline)/time.Duration(parts))
	}
	return context.WithCancel(ctx)
}
