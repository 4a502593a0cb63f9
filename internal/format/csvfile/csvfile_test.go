package csvfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"
	"unicode/utf8"

	"flakeboard/internal/text/textfile"

	"github.com/google/go-cmp/cmp"
)

func hasNameAndNote(h Header) bool {
	return h.Find("name", "full name") != Absent && h.Find("note") != Absent
}

// readAll gives "name=note" for each row, and the text of each error.
func readAll(r io.Reader) []string {
	table, err := Open(r, hasNameAndNote)
	if err != nil {
		return []string{err.Error()}
	}
	var got []string
	for {
		row, err := table.Next()
		switch _, inRow := errors.AsType[*RowError](err); {
		case err == nil:
			got = append(got, row.Cell(table.Header.Find("name", "full name"))+"="+row.Cell(table.Header.Find("note")))
		case inRow:
			got = append(got, err.Error())
		case errors.Is(err, io.EOF):
			return got
		default:
			return append(got, err.Error())
		}
	}
}

func TestWaysOfSavingReadAlike(t *testing.T) {
	want := []string{"café=one", `b=say "two"`}
	for way, text := range map[string]string{
		"clean":        "name,note\ncafé,one\nb,\"say \"\"two\"\"\"\n",
		"semicolons":   "sep=;\r\nName;NOTE\r\ncafé;one\r\nb;say \"two\"",
		"tabs":         "note\tFull_Name (text)\none\tcafé\nsay \"two\"\tb\n",
		"bars":         "name|note\ncafé|one\nb|say \"two\"\n",
		"old Mac":      "name,note\rcafé,one\rb,say \"two\"\r",
		"title":        "\ufeffResults; week 3,\n,\nname,note,\ncafé,one,,\n,,\n  \n# remark\nb, \"say \"\"two\"\"\" \n",
		"Latin-1":      "name,note\ncaf\xe9,one\nb,say \"two\"\n",
		"no last cell": "name,note,more\ncafé,one\nb,say \"two\"",
		"joined files": "name,note\ncafé,one\n\ufeffname,note\nb,say \"two\"\n",
	} {
		if diff := cmp.Diff(want, readAll(iotest.OneByteReader(strings.NewReader(text)))); diff != "" {
			t.Errorf("%s:\n%s", way, diff)
		}
	}
}

func TestABadRowIsNamedAndTheRestIsRead(t *testing.T) {
	got := readAll(strings.NewReader("name,note\na,\"two\r\nlines\"\nb,x,y\nc,\"open\nd,\"fine\"\n\"e\" f,g\nh,\"cut"))
	want := []string{
		"a=two\nlines", "line 4: 3 cells under 2 columns; put quotes around a cell that holds ','",
		"line 5: " + errOpenQuote.Error(), "d=fine", `"e" f=g`, "line 8: " + errOpenQuote.Error(),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestARowThatBreaksOffIsNotRead(t *testing.T) {
	got := readAll(io.MultiReader(strings.NewReader("name,note\n"+strings.Repeat("\n", HeadSize)+"a,b\nc,cu"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if diff := cmp.Diff([]string{"a=b", fmt.Sprintf("line %d: unexpected EOF", HeadSize+3)}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOtherTextHasNoHeader(t *testing.T) {
	for _, text := range []string{"", "name\nnote\n", "| name | note |\n", strings.Repeat("log\n", 50) + "name,note\n"} {
		if _, err := Open(strings.NewReader(text), hasNameAndNote); !errors.Is(err, ErrNoHeader) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestARowHasALimit(t *testing.T) {
	got := readAll(strings.NewReader("name,note\na,b\nc," + strings.Repeat("x", maxRow)))
	if diff := cmp.Diff([]string{"a=b", textfile.TooLarge("the row at line 3", maxRow).Error()}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzRows(f *testing.F) {
	f.Add("a,\"b\"\"\r\n,\"c\n")
	f.Fuzz(func(t *testing.T, text string) {
		readAll(strings.NewReader("name,note\n" + text))
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			return
		}
		var file bytes.Buffer
		if err := csv.NewWriter(&file).WriteAll([][]string{{"name", "note"}, {"a", text}}); err != nil {
			t.Fatal(err)
		}
		if got, want := fmt.Sprint(readAll(&file)), "[a="+strings.TrimSpace(text)+"]"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
