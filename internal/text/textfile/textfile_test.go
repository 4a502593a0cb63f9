package textfile_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"flakeboard/internal/text/textfile"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, text) // A buffer does not fail.
	_ = writer.Close()
	return packed.String()
}

// saved holds "café\n€\n" in the ways that people save it.
var saved = map[string]string{
	"UTF-8":               "café\n€\n",
	"BOM":                 "\ufeffcafé\n€\n",
	"Windows-1252":        "caf\xe9\r\n\x80\r\n",
	"mixed":               "caf\xe9\r€\r\r\n",
	"UTF-16":              "\xff\xfec\x00a\x00f\x00\xe9\x00\n\x00\xac\x20\n\x00",
	"UTF-16 BE":           "\xfe\xff\x00c\x00a\x00f\x00\xe9\x00\n\x20\xac\x00\n",
	"gzip":                gzipped("\ufeffcafé\n€\n"),
	"gzip, in two pieces": gzipped("café\n") + gzipped("€\n"),
}

func TestReadAll(t *testing.T) {
	for way, text := range saved {
		if got, err := textfile.ReadAll(iotest.OneByteReader(strings.NewReader(text)), 100); got != "café\n€\n" || err != nil {
			t.Errorf("%s: got %q, %v", way, got, err)
		}
	}
}

func TestALineEndAcrossTwoReadsIsOne(t *testing.T) {
	for _, end := range []string{"\r", "\r\n", "\r\r\n"} {
		text := strings.NewReader("a" + end + end + "b" + end)
		if got, err := io.ReadAll(iotest.OneByteReader(textfile.OpenLines(text))); string(got) != "a\n\nb\n" || err != nil {
			t.Errorf("%q: got %q, %v", end, got, err)
		}
	}
}

func TestLimitIsOnTheUnpackedSize(t *testing.T) {
	if _, err := textfile.ReadAll(strings.NewReader(gzipped(strings.Repeat("a", 2048))), 2048); err != nil {
		t.Error(err)
	}
	_, err := textfile.ReadAll(strings.NewReader(gzipped(strings.Repeat("a", 2049))), 2048)
	if _, ok := errors.AsType[*textfile.LimitError](err); !ok || !strings.Contains(err.Error(), "2.0 KiB") {
		t.Errorf("got %v", err)
	}
}

func TestOnePatternPackedIsRefusedEarly(t *testing.T) {
	text := textfile.Open(strings.NewReader(strings.Repeat(gzipped(strings.Repeat("\n", 4<<20)), 1000)))
	size, err := io.Copy(io.Discard, text)
	if _, ok := errors.AsType[*textfile.LimitError](err); !ok || size > 300<<20 {
		t.Errorf("got %v after %d bytes", err, size)
	}
}

func TestDamageDiffersFromAFailureToRead(t *testing.T) {
	packed := gzipped("café\n")
	for size := 3; size < len(packed); size++ {
		if _, err := textfile.ReadAll(strings.NewReader(packed[:size]), 100); !errors.Is(err, textfile.ErrDamaged) {
			t.Errorf("cut to %d bytes: %v", size, err)
		}
		failing := io.MultiReader(strings.NewReader(packed[:size]), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, err := textfile.ReadAll(failing, 100); !errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, textfile.ErrDamaged) {
			t.Errorf("failing after %d bytes: %v", size, err)
		}
	}
}

func FuzzReadAll(f *testing.F) {
	for _, text := range saved {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, _ := textfile.ReadAll(strings.NewReader(text), 1<<16); !utf8.ValidString(got) || strings.Contains(got, "\r") {
			t.Errorf("got %q", got)
		}
	})
}
