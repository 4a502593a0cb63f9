package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"flakeboard/internal/history"

	"github.com/klauspost/compress/zstd"
)

// session is one connection, which prepares each statement once. Statements
// take no context: each is short, and a transaction must end whole.
type session struct {
	db         *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// isCopy marks a temporary database.
	isCopy  bool
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func openSession(path, mode string) (*session, error) {
	db, err := connect(path, mode)
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &session{db: db, conn: conn, statements: map[string]*sql.Stmt{}, isCopy: path == temporary}, nil
}

func (s *session) close() error {
	var errs []error
	for _, statement := range s.statements {
		errs = append(errs, statement.Close())
	}
	return errors.Join(append(errs, s.conn.Close(), s.db.Close())...)
}

func (s *session) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := s.statements[query]; ok {
		return statement, nil
	}
	statement, err := s.conn.PrepareContext(context.Background(), query)
	if err == nil {
		s.statements[query] = statement
	}
	return statement, err
}

func (s *session) exec(query string, args ...any) error {
	_, err := s.insert(query, args...)
	return err
}

// insert runs a statement, and returns the id of the row that it added.
func (s *session) insert(query string, args ...any) (int64, error) {
	statement, err := s.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// insertRows adds rows of `width` values each, many to a statement, which is over twice as quick.
func (s *session) insertRows(table string, width int, values []any) error {
	const batch = 32
	row := "(?" + strings.Repeat(",?", width-1) + ")"
	for len(values) > 0 {
		rows := 1
		if len(values) >= batch*width {
			rows = batch
		}
		if err := s.exec("INSERT INTO "+table+" VALUES "+row+strings.Repeat(","+row, rows-1),
			values[:rows*width]...); err != nil {
			return err
		}
		values = values[rows*width:]
	}
	return nil
}

// columns are the variables that a query's rows are scanned into.
type columns []any

// integer takes a column as it comes. For a plain int64, database/sql reflects on every value.
type integer int64

func (n *integer) Scan(column any) error {
	value, ok := column.(int64)
	if !ok {
		return damageError("a number cannot be read")
	}
	*n = integer(value)
	return nil
}

// each scans every row into the same variables, and calls visit after each.
func (s *session) each(query string, into columns, visit func() error, args ...any) error {
	statement, err := s.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	into = slices.Clone(into)
	for i, column := range into {
		if n, ok := column.(*int64); ok {
			into[i] = (*integer)(n)
		}
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// one scans a query of at most one row, and reports whether there was one.
func (s *session) one(query string, into columns, args ...any) (found bool, err error) {
	err = s.each(query, into, func() error { found = true; return nil }, args...)
	return found, err
}

// list returns a query's rows as values. fields gives the columns within a value.
func list[T any](s *session, query string, fields func(*T) columns, args ...any) ([]T, error) {
	var row T
	var rows []T
	err := s.each(query, fields(&row), func() error { rows = append(rows, row); return nil }, args...)
	return rows, err
}

// textBlock holds many texts in one piece of memory. That is far less work for each garbage collection, and the
// garbage of decoding leaves no unusable holes between the texts.
type textBlock struct{ strings.Builder }

func (t *textBlock) keep(text string) string {
	if t.Cap()-t.Len() < len(text) {
		t.Reset()
		t.Grow(64 << 10)
	}
	t.WriteString(text)
	return t.String()[t.Len()-len(text):]
}

// texts loads a table of dense ids and their text.
func (s *session) texts(query string) ([]string, error) {
	var texts []string
	var id int
	var text string
	var block textBlock
	err := s.each(query, columns{&id, &text}, func() error {
		if id != len(texts) {
			return damageError("a name is missing")
		}
		texts = append(texts, block.keep(text))
		return nil
	})
	return texts, err
}

// inReadTx runs queries that see one state of the store. A collection that starts meanwhile waits for them.
func (s *session) inReadTx(queries func() error) error {
	if err := s.exec("BEGIN"); err != nil {
		return err
	}
	err := queries()
	_ = s.exec("ROLLBACK") // Nothing was changed.
	return err
}

func (s *session) simulated() (bool, error) {
	var value string
	_, err := s.one("SELECT value FROM settings WHERE key = 'simulated'", columns{&value})
	return value == "true", err
}

func (s *session) compress(text string) (compressed []byte, err error) {
	if s.encoder == nil {
		s.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2*history.MaxOutput))
		if err != nil {
			return nil, err
		}
	}
	return s.encoder.EncodeAll([]byte(text), nil), nil
}

func (s *session) decompress(compressed []byte) (text string, err error) {
	if s.decoder == nil {
		if s.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderMaxMemory(1<<30)); err != nil {
			return "", err
		}
	}
	decoded, err := s.decoder.DecodeAll(compressed, nil)
	if err != nil {
		return "", damageError("compressed text cannot be read: " + err.Error())
	}
	return string(decoded), nil
}
