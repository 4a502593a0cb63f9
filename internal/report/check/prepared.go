package check

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime/debug"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/report"
	"flakeboard/internal/store"
)

// preparedKey names all that a store's index depends on, except the history. A change of the history removes the index.
func preparedKey(site *config.Config) string {
	key := fmt.Sprintf("index %s %x", indexFormat(), sha256.Sum256([]byte(site.Text)))
	if info, ok := debug.ReadBuildInfo(); ok {
		key += " " + info.Main.Version
	}
	return key
}

// preparedFiles are the files of the index that collect saved in a store.
type preparedFiles struct{ *store.Prepared }

func (p preparedFiles) Read(name, _ string) ([]byte, error) { return p.Get(name) }

// openIndex reads the index that collect prepared. If that index is missing or out of date, it builds the index.
func openIndex(site *config.Config) (*index, error) {
	prepared, err := store.OpenPrepared(site.Store, preparedKey(site))
	if err != nil {
		return nil, err
	}
	if prepared == nil {
		return analyseStore(site)
	}
	x, err := openFiles(preparedFiles{prepared}, nil, "")
	if err != nil {
		return nil, errors.Join(err, prepared.Close())
	}
	return x, nil
}

func analyseStore(site *config.Config) (*index, error) {
	r, err := report.OpenCore(site, report.Options{})
	if err != nil {
		return nil, err
	}
	x, err := newIndex(r)
	return x, errors.Join(err, r.Close())
}

// Prepare saves an index in a store, unless the store is tiny or already has a current index.
func Prepare(site *config.Config, writer *store.Writer) error {
	key := preparedKey(site)
	if wanted, err := writer.NeedsPreparing(key); err != nil || !wanted {
		return err
	}
	r, err := report.OpenCore(site, report.Options{})
	if err != nil {
		return err
	}
	files, err := encodeForStore(r)
	if err := errors.Join(err, r.Close()); err != nil {
		return err
	}
	files[key] = []byte(rootFile)
	return writer.SetPrepared(files)
}

// Postpone is Prepare for a caller that is about to analyse the store anyway. It leaves a ticket in the store, which
// any change of the history removes. The ticket is empty if the store needs no new index.
func Postpone(site *config.Config, writer *store.Writer) (ticket string, err error) {
	if wanted, err := writer.NeedsPreparing(preparedKey(site)); err != nil || !wanted {
		return "", err
	}
	ticket = "ticket " + rand.Text()
	return ticket, writer.SetPrepared(map[string][]byte{ticket: []byte(ticket)})
}

// IndexForStore returns the files to save with SavePostponed. published are the files that Publish gave.
func IndexForStore(r *report.Core, published map[string][]byte) (map[string][]byte, error) {
	if r.Config.FailureOutput.Publish {
		return published, nil
	}
	// The published index has no output, but the store's index may.
	return encodeForStore(r)
}

func encodeForStore(r *report.Core) (map[string][]byte, error) {
	x, err := newIndexer(r, signature.NewProfile)
	if err != nil {
		return nil, err
	}
	return x.encode(settings{}, func(*shard) {})
}

// SavePostponed saves an index, unless the history has changed since Postpone gave the ticket.
func SavePostponed(ctx context.Context, site *config.Config, ticket string, files map[string][]byte) (err error) {
	writer, err := store.ReopenWriter(ctx, site.Store, site.Simulated())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	if changed, err := writer.NeedsPreparing(ticket); err != nil || changed {
		return err
	}
	files[preparedKey(site)] = []byte(rootFile)
	return writer.SetPrepared(files)
}
