package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Load reads the file at path over the defaults and validates the result. It expands ${VARIABLES} and makes
// the paths in the file absolute.
func Load(path string) (Config, error) {
	doc := document{lines: map[string]int{}}
	c, err := doc.load(path)
	if err == nil {
		return c, nil
	}
	if p, ok := errors.AsType[*problem](err); ok {
		return Config{}, fmt.Errorf("%s:%d: %w", path, doc.lineOf(p), p)
	}
	if onFile, ok := errors.AsType[*fs.PathError](err); ok {
		err = onFile.Err
	}
	return Config{}, fmt.Errorf("cannot read the configuration %s: %w", path, err)
}

// document is the state of reading one file.
type document struct {
	dir   string // the file's folder
	text  string
	lines map[string]int // by key.id
}

func (d *document) load(path string) (Config, error) {
	var err error
	if d.text, err = readText(path); err != nil {
		return Config{}, err
	}
	if d.dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return Config{}, err
	}
	return d.read(d.text)
}

func (d *document) read(text string) (Config, error) {
	root, err := parse(text)
	if err != nil {
		return Config{}, err
	}
	c := Default()
	if err := c.read(value{doc: d, node: root}); err != nil {
		return Config{}, err
	}
	return c, c.Validate()
}

// lineOf falls back on the enclosing section for a setting that the file leaves out.
func (d *document) lineOf(p *problem) int {
	line := p.line
	for k := p.key; line == 0 && len(k) > 0; k = k[:len(k)-1] {
		line = d.lines[k.id()]
	}
	return max(line, 1)
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read

	utf8 := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(utf8, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	return string(data), err
}
