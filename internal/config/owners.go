package config

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"flakeboard/internal/text/textfile"
	"flakeboard/internal/text/tomlfile"
)

// Owners is the [owners] table.
type Owners struct {
	// Codeowners is the path of the file, or empty.
	Codeowners string `toml:"codeowners"`
}

// Read implements tomlfile.Reader.
func (o *Owners) Read(t tomlfile.Table) {
	t.Decode(o)
	if o.Codeowners == "" {
		t.Fail("codeowners", `[owners] needs the path of a file, as in codeowners = ".github/CODEOWNERS"`)
	}
	o.Codeowners = resolve(t, o.Codeowners)
}

// ReadCodeowners returns the text of the file. Load does not read it, since a job that only checks may lack it.
// Every error is an *Error.
func (c *Config) ReadCodeowners() (string, error) {
	const githubLimit = 3 << 20
	name := c.Owners.Codeowners
	refuse := func(message string) (string, error) { return "", c.Remark("owners", 0, name+" "+message) }
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return refuse("does not exist; give codeowners as a path from this file's folder, or remove [owners]")
	} else if err != nil {
		return refuse("cannot be read: " + errors.Unwrap(err).Error())
	}
	defer file.Close()
	if isFolder(name) {
		return refuse(`is a folder; name the file in it, as in codeowners = ".github/CODEOWNERS"`)
	}
	text, err := textfile.ReadAll(file, githubLimit)
	if _, tooLarge := errors.AsType[*textfile.LimitError](err); tooLarge {
		return refuse("is over 3 MB, so GitHub ignores it too; join its lines with wildcards")
	} else if err != nil {
		return refuse("cannot be read: " + err.Error())
	}
	if strings.Contains(text, "\x00") {
		return refuse("is not text, or is UTF-16 without a byte order mark; save it as UTF-8")
	}
	return text, nil
}
