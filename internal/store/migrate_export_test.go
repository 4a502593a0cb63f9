package store

import (
	"context"

	"github.com/klauspost/compress/zstd"
)

// Later is flakeboard as it would be with further migrations.
type Later struct{ migrations migrations }

// Newest is the format that Later writes.
func (l Later) Newest() int { return l.migrations.newest() }

func (l Later) Open(path string) (*Reader, error) { return openReader(path, Filter{}, l.migrations) }

func (l Later) OpenWriter(ctx context.Context, path string, simulated bool) (*Writer, error) {
	return openWriter(ctx, path, simulated, func() {}, l.migrations)
}

// Today has no further migration.
func Today() Later { return Later{allMigrations()} }

// Then adds a migration that runs a statement, and then a function if there is one.
func (l Later) Then(statement string, after func() error) Later {
	return Later{append(l.migrations, func(db *session) error {
		if err := db.exec(statement); err != nil || after == nil {
			return err
		}
		return after()
	})}
}

// ThenSign adds a migration in Go, which gives each signature a key that is made from a kept output.
func (l Later) ThenSign(sign func(output string) string) Later {
	return Later{append(l.migrations, func(db *session) error {
		decoder, err := zstd.NewReader(nil)
		if err != nil {
			return err
		}
		defer decoder.Close()
		var id int
		var compressed []byte
		return db.each("SELECT variant, output FROM outputs", columns{&id, &compressed}, func() error {
			output, err := decoder.DecodeAll(compressed, nil)
			if err != nil {
				return err
			}
			return db.exec("UPDATE variants SET key = ? WHERE id = ?", sign(string(output)), id)
		})
	})}
}
