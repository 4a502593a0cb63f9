package store

import "flakeboard/internal/history"

// UnreadBuilder has red builds, none of which holds a failed test.
type UnreadBuilder struct {
	Source, Name string
	RedBuilds    int
	// HasTests means that some build of it holds tests.
	HasTests bool
}

// UnreadBuilders leaves out the builds whose logs were pruned.
func (w *Writer) UnreadBuilders() (builders []UnreadBuilder, err error) {
	const query = `
		SELECT source, name, sum(result = ?1 AND NOT EXISTS (SELECT 1 FROM steps WHERE build = builds.id AND coverage = ?2))
			AS red, max(tests > 0 OR EXISTS (SELECT 1 FROM steps WHERE build = builds.id AND coverage > ?2))
		FROM builders JOIN builds ON builder = builders.id
		WHERE NOT EXISTS (SELECT 1 FROM builds WHERE builder = builders.id AND result = ?1 AND failed + retried > 0)
		GROUP BY builders.id HAVING red > 0`
	err = w.read(func() error {
		builders, err = list(w.db, query, func(b *UnreadBuilder) columns {
			return columns{&b.Source, &b.Name, &b.RedBuilds, &b.HasTests}
		}, history.ResultFailure, history.Pruned)
		return err
	})
	return builders, err
}
