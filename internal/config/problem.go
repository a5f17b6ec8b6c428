package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A key leads from the top of the file to one setting.
type key []string

func (k key) child(names ...string) key { return slices.Concat(k, names) }

func (k key) item(index int) key { return k.child(strconv.Itoa(index + 1)) }

// id tells keys apart even when their names hold dots.
func (k key) id() string { return strings.Join(k, "\x00") }

func (k key) String() string {
	names := slices.Clone(k)
	for i, name := range names {
		if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r == '.' || !unicode.IsPrint(r) }) {
			names[i] = strconv.Quote(name)
		}
	}
	return strings.Join(names, ".")
}

func (k key) errorf(format string, args ...any) error {
	return &problem{key: k, text: fmt.Sprintf(format, args...)}
}

// A problem is a fault in the configuration. Load looks up the line of one that knows only its key.
type problem struct {
	line int
	key  key
	text string
}

func atLine(line int, format string, args ...any) error {
	return &problem{line: line, text: fmt.Sprintf(format, args...)}
}

func (p *problem) Error() string {
	if len(p.key) == 0 {
		return p.text
	}
	return p.key.String() + ": " + p.text
}

// alternatives writes "a, b or c".
func alternatives(names []string) string {
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// mention quotes a name from the file, unless a slip may have run a URL or a password into it.
func mention(noun, name string) string {
	if len(name) > maxName || strings.ContainsAny(name, ":=@") || strings.HasPrefix(name, "password ") || strings.HasPrefix(name, "token ") {
		return noun
	}
	return fmt.Sprintf("%s %q", noun, name)
}
