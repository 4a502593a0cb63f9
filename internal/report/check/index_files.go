package check

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"

	"github.com/klauspost/compress/zstd"

	"flakeboard/internal/analysis/parallel"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
)

// A saved index is the same set of files in a store and on a site: a root file, and two files for each shard.
// A shard's file is a series of JSON values: the shard without its Tests, and then each of those. So a large shard is
// never in memory as text. The profiles of a shard have their own file, because they are large and change only when a test fails.
// The root holds a checksum of each other file, so files of two different renders are never read together.

const (
	rootFile = "index.json"
	// MaxFileSize limits a file of the index, both compressed and unpacked. A large farm's files are far smaller.
	MaxFileSize = 64 << 20
)

// errChanged means that a file is not the file that the root describes.
var errChanged = errors.New("the file is missing, or does not match " + rootFile)

// Files reads the files of a saved index.
type Files interface {
	// Read returns a file. version differs for each content of the file, so that a cache can be bypassed. It may be empty.
	Read(name, version string) ([]byte, error)
	Close() error
}

// root is the content of rootFile.
type root struct {
	// Format is indexFormat of the binary that wrote the index.
	Format string
	Farm   farm
	// Settings are empty in a store, which is always read with its site.toml.
	Settings settings
	// Shards holds the checksums of each shard's files. An empty shard has no files.
	Shards [shards]struct {
		Tests, Profiles string `json:",omitempty"`
	}
}

// indexFormat differs between two binaries that cannot read each other's index.
func indexFormat() string {
	shape := checksum([]byte(describeType(reflect.TypeFor[root]()) + describeType(reflect.TypeFor[shard]())))
	return fmt.Sprintf("%d.%d.%s", indexVersion, signature.Version, shape[:6])
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

func testsFile(shard int) string    { return fmt.Sprintf("tests-%d.json.zst", shard) }
func profilesFile(shard int) string { return fmt.Sprintf("profiles-%d.json.zst", shard) }

// encode returns the files of the index by name. The same index gives the same bytes.
// edit may change each shard before it is encoded.
func (x *indexer) encode(published settings, edit func(*shard)) (map[string][]byte, error) {
	var tests, profiles [shards][]byte
	err := parallel.Try(shards, func(n int) error {
		s, err := x.shard(n)
		if err != nil || len(s.Tests)+len(s.Passing)+len(s.Shared) == 0 {
			return err
		}
		edit(s)
		var moved []signature.Profile
		visit(s, func(p *signature.Profile) { moved, *p = append(moved, *p), signature.Profile{} })
		values := []any{shard{Passing: s.Passing, Shared: s.Shared}}
		for i := range s.Tests {
			values = append(values, &s.Tests[i])
		}
		if tests[n], err = compress(values...); err == nil && len(moved) > 0 {
			profiles[n], err = compress(moved)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r, files := root{Format: indexFormat(), Farm: x.farm, Settings: published}, map[string][]byte{}
	for n := range shards {
		if tests[n] != nil {
			files[testsFile(n)], r.Shards[n].Tests = tests[n], checksum(tests[n])
		}
		if profiles[n] != nil {
			files[profilesFile(n)], r.Shards[n].Profiles = profiles[n], checksum(profiles[n])
		}
	}
	files[rootFile], err = json.Marshal(r)
	return files, err
}

// compress returns some values as compressed JSON.
func compress(values ...any) ([]byte, error) {
	var out bytes.Buffer
	// Similar names lie close together, so a larger window gains little.
	compressor, err := zstd.NewWriter(&out, zstd.WithLowerEncoderMem(true), zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	encoder := json.NewEncoder(compressor)
	for _, value := range values {
		err = errors.Join(err, encoder.Encode(value))
	}
	err = errors.Join(err, compressor.Close())
	return out.Bytes(), err
}

// storedIndex reads a saved index. It trusts nothing in the files.
type storedIndex struct {
	root
	files Files
	// site is nil for the index in a store.
	site *Site
}

// openFiles reads the root file. version is as in Files.Read.
func openFiles(files Files, site *Site, version string) (*index, error) {
	stored := &storedIndex{files: files, site: site}
	data, err := files.Read(rootFile, version)
	if err == nil {
		err = stored.decodeRoot(data)
	}
	if err != nil {
		return nil, stored.explain(rootFile, err)
	}
	return &index{farm: stored.Farm, shards: map[int]*shard{}, stored: stored}, nil
}

// formatError is the format of an index that this binary cannot read.
type formatError string

func (e formatError) Error() string {
	return fmt.Sprintf("the index has format %.20q, and this flakeboard reads format %q", string(e), indexFormat())
}

func (s *storedIndex) decodeRoot(data []byte) error {
	var header struct{ Format string }
	if json.Unmarshal(data, &header) != nil || header.Format == "" {
		return errors.New("the file is not a flakeboard index")
	}
	if header.Format != indexFormat() {
		return formatError(header.Format)
	}
	if err := json.Unmarshal(data, &s.root); err != nil {
		return err
	}
	if len(s.Farm.Branches) == 0 || s.site != nil && s.Settings.Check.MinFlakes < 1 {
		return errors.New("the file is incomplete")
	}
	return s.checkBuilders(&s.Farm)
}

func (s *storedIndex) readShard(n int, into *shard) error {
	var profiles []signature.Profile
	if err := s.readFile(testsFile(n), s.Shards[n].Tests, into.decode); err != nil {
		return err
	}
	if err := s.readFile(profilesFile(n), s.Shards[n].Profiles, func(d *json.Decoder) error { return d.Decode(&profiles) }); err != nil {
		return err
	}
	wanted := 0
	visit(into, func(p *signature.Profile) {
		if wanted < len(profiles) {
			*p = profiles[wanted]
		}
		wanted++
	})
	if wanted != len(profiles) {
		return s.explain(profilesFile(n), fmt.Errorf("the file has %d profiles instead of %d", len(profiles), wanted))
	}
	if err := s.checkBuilders(into); err != nil {
		return s.explain(testsFile(n), err)
	}
	if s.site != nil {
		s.site.relink(into, s.Settings.BaseURL)
	}
	return nil
}

func (s *shard) decode(decoder *json.Decoder) error {
	err := decoder.Decode(s)
	for err == nil && decoder.More() {
		s.Tests = append(s.Tests, testRecord{})
		err = decoder.Decode(&s.Tests[len(s.Tests)-1])
	}
	return err
}

// readFile decodes a file that has the given checksum. An empty checksum means that there is no file.
func (s *storedIndex) readFile(name, sum string, decode func(*json.Decoder) error) error {
	if sum == "" {
		return nil
	}
	data, err := s.files.Read(name, sum)
	if errors.Is(err, fs.ErrNotExist) || err == nil && checksum(data) != sum {
		err = errChanged
	}
	if err == nil {
		data, err = decompress(data)
	}
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		err = decode(decoder)
	}
	return s.explain(name, err)
}

func decompress(data []byte) ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxFileSize), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(data, nil)
}

// checkBuilders returns an error if a value refers to a builder that the farm does not have.
func (s *storedIndex) checkBuilders(value any) (err error) {
	visit(value, func(id *history.BuilderID) {
		if *id < 0 || int(*id) >= len(s.Farm.Builders) {
			err = fmt.Errorf("the file refers to builder %d, which does not exist", *id)
		}
	})
	return err
}

// explain adds the file's address and a remedy to an error.
func (s *storedIndex) explain(name string, err error) error {
	if err == nil {
		return nil
	}
	if s.site == nil {
		return fmt.Errorf("the store's index for check, %s: %w", name, err)
	}
	remedy := "check that --site is the site's address or folder, and that `flakeboard render` has published all of it"
	if _, ok := errors.AsType[formatError](err); ok {
		remedy = "use the version of flakeboard that renders the site"
	}
	return fmt.Errorf("%s: %w; %s", s.site.addressOf(name), err, remedy)
}
