package config

import (
	"maps"
	"slices"
	"strings"
)

// A value is a node at its place in the file.
type value struct {
	doc  *document
	key  key
	node *node
}

// A reader stores a value in one setting.
type reader func(value) error

// fields gives the reader for each key of a section.
type fields map[string]reader

func (v value) enter(k key, c child) value {
	v.doc.lines[k.id()] = c.line
	return value{v.doc, k, c.node}
}

// read refuses keys that f lacks.
func (f fields) read(v value) error {
	known := slices.Sorted(maps.Keys(f))
	if v.node.kind != mapping && v.node.kind != blank {
		return v.key.errorf("expected keys with values, from %s", alternatives(known))
	}
	for i, c := range v.node.children {
		if read, ok := f[c.name]; ok {
			if err := read(v.enter(v.key.child(c.name), c)); err != nil {
				return err
			}
			continue
		}
		unknown := &problem{line: c.line, key: v.key, text: "unknown " + mention("key", c.name)}
		if i > 0 && c.node.kind == blank && c.line == v.node.children[i-1].line {
			// Between braces a comma ends a value, so this key may be the tail of a password.
			unknown.text = "a key with no value; put quotes round a value that holds a comma"
		} else if meant, ok := closest(c.name, known); ok {
			unknown.text += "; did you mean " + meant + "?"
		} else {
			unknown.text += "; expected " + alternatives(known)
		}
		return unknown
	}
	return nil
}

// named reads a section whose keys are the user's own names.
func named(read func(name string, v value) error) reader {
	return func(v value) error {
		if v.node.kind != mapping && v.node.kind != blank {
			return v.key.errorf("expected names, each followed by a colon")
		}
		for _, c := range v.node.children {
			if looksLikeURL(c.name) {
				return &problem{line: c.line, key: v.key, text: "expected a name, not a URL"}
			}
			if strings.Contains(c.name, "${") {
				return &problem{line: c.line, key: v.key, text: "variables are expanded in values, not in names"}
			}
			if err := read(c.name, v.enter(v.key.child(c.name), c)); err != nil {
				return err
			}
		}
		return nil
	}
}

// items reads a list, of which example shows the form.
func items[T any](to *[]T, example string, item func(*T) reader) reader {
	return func(v value) error {
		if v.node.kind == blank {
			return nil
		}
		if v.node.kind != list {
			return v.key.errorf("expected a list, such as %s", example)
		}
		*to = make([]T, len(v.node.children))
		for i, c := range v.node.children {
			if err := item(&(*to)[i])(v.enter(v.key.item(i), c)); err != nil {
				return err
			}
		}
		return nil
	}
}

// optional leaves *to nil unless the file gives a value.
func optional[T any](to **T, read func(*T) reader) reader {
	return func(v value) error {
		if v.node.kind == blank {
			return nil
		}
		*to = new(T)
		return read(*to)(v)
	}
}
