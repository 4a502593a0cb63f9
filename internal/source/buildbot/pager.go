package buildbot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/source/httpclient"
)

var (
	errRepeats = errors.New("the server sends the same page again and again; " +
		"a cache in front of it may be ignoring the query")
	errUnlisted = errors.New("the server cuts its lists short, and gives no way to the rest; " +
		"let the query of a request through to the master")
)

// pager reads a collection from its highest id down. It cannot use meta.total, which is only the page's length. A short
// page may not be the last page, because a server can cap the limit.
type pager[T any] struct {
	*client
	// key is the field that id returns.
	path, key string
	query     url.Values
	// sizes are the page sizes, in order. The last size is used for all further pages.
	sizes []int
	// reversed means that the master picks a page in the order asked for, and then reverses it.
	reversed bool
	id       func(T) int64
	pick     func(*api.Reply) []T
}

// each passes pages to take until take returns false. If below is positive, only items with lower ids are read.
//
// It asks for the items below the last id, because offsets shift when items are added. If the server ignores that
// filter, it uses offsets. If the server ignores offsets too, it asks for each item by id.
func (p pager[T]) each(ctx context.Context, below int64, take func([]T) (more bool, err error)) error {
	const byID = -1
	offset := byID
	var previousTop int64
	for n := 0; below != 1; n++ {
		size := p.sizes[min(n, len(p.sizes)-1)]
		page, err := p.page(ctx, size, below, offset)
		if err != nil || len(page) == 0 {
			return err
		}
		top, length := p.id(page[0]), len(page)
		switch {
		case offset > 0 && top == previousTop:
			return p.eachAlone(ctx, below, length, take)
		case offset != byID:
			offset += length
		case below > 0 && top >= below:
			offset = length
		}
		previousTop = top
		page = slices.DeleteFunc(page, func(item T) bool { return below > 0 && p.id(item) >= below })
		if len(page) > 0 {
			below = max(1, p.id(page[len(page)-1]))
			if more, err := take(page); err != nil || !more {
				return err
			}
		}
	}
	return nil
}

// page returns one page, highest id first. The page starts at offset or, if offset is negative, under the id below.
func (p pager[T]) page(ctx context.Context, size int, below int64, offset int) ([]T, error) {
	query := maps.Clone(p.query)
	query.Set("order", "-"+p.key)
	query.Set("limit", strconv.Itoa(size))
	if offset >= 0 {
		query.Set("offset", strconv.Itoa(offset))
	} else if below > 0 {
		query.Set(p.key+"__lt", strconv.FormatInt(below, 10))
	}
	page, err := list(ctx, p.client, p.path, query, p.pick)
	oldestFirst := len(page) > 1 && p.id(page[0]) < p.id(page[1])
	slices.SortFunc(page, func(a, b T) int { return cmp.Compare(p.id(b), p.id(a)) })
	// A server that ignores the order, and cuts the list short, leaves out the newest.
	for more := oldestFirst && !p.reversed && below == 0; more && err == nil; {
		var next []T
		next, err = p.one(ctx, p.id(page[0])+1)
		page = slices.Insert(page, 0, next...)
		more = len(next) > 0
	}
	return page, err
}

// eachAlone fetches items one by one, for a server that always sends the same page. length is that page's length.
func (p pager[T]) eachAlone(ctx context.Context, below int64, length int, take func([]T) (bool, error)) error {
	if known, err := p.one(ctx, below); err != nil {
		return err
	} else if len(known) == 0 {
		return p.whyNoMore(ctx, length)
	}
	for id := below - 1; id > 0; id-- {
		items, err := p.one(ctx, id)
		if err != nil || len(items) == 0 {
			return err
		}
		if more, err := take(items); err != nil || !more {
			return err
		}
	}
	return nil
}

// whyNoMore returns the error that explains why no more items can be listed. It returns nil if the server ignores
// limits, because such a server has already sent every item.
func (p pager[T]) whyNoMore(ctx context.Context, length int) error {
	if slices.Contains(p.sizes, length) {
		return errRepeats
	}
	page, err := p.page(ctx, 1, 0, 0)
	if err == nil && len(page) < length {
		return errUnlisted
	}
	return err
}

// one returns the item with an id, or none.
func (p pager[T]) one(ctx context.Context, id int64) ([]T, error) {
	query := url.Values{"property": p.query["property"]}
	items, err := list(ctx, p.client, fmt.Sprintf("%s/%d", p.path, id), query, p.pick)
	if httpclient.IsPermanent(err) {
		return nil, nil
	}
	return slices.DeleteFunc(items, func(item T) bool { return p.id(item) != id }), err
}
