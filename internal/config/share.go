package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// sharedKeys are the same on every worker of a cluster. The others are each machine's own.
var sharedKeys = []string{"cameras", "actions", "preset", "also_defaults", "clip", "zoom", "notify", "home_assistant"}

var (
	reference = regexp.MustCompile(`(^|[^$])\$\{[^}]*\}`)
	// spelledSecret matches, in a URL with a NUL for each reference, a password, a parameter named like a
	// secret, a stream key, and a word too long to be a name.
	spelledSecret = regexp.MustCompile(`(?i)://[^:]*:([^\x00]|\x00[^@]).*@|(pass|pwd|token|key|secret|auth|sig)\w*=[^\x00&]|^rtmps?://[^/]*/[^/]*/[^\x00]|[^:/]/.*[a-z0-9]{16}`)
)

// Share returns the part of a file that all workers need, with its variables unexpanded and without
// its comments. It refuses one that spells a secret out.
func Share(path string) (string, error) {
	text, err := readText(path)
	if err != nil {
		return "", err
	}
	root, err := parse(text)
	if err != nil {
		return "", err
	}
	root.children = slices.DeleteFunc(root.children, func(c child) bool { return !slices.Contains(sharedKeys, c.name) })
	var shared strings.Builder
	if p := root.share(nil, 1, &shared); p != nil {
		return "", fmt.Errorf("%s:%d: %w", path, p.line, p)
	}
	return shared.String(), nil
}

func (n *node) share(k key, line int, out *strings.Builder) *problem {
	switch n.kind {
	case blank:
		out.WriteString("null")
	case scalar:
		if spellsSecret(k, reference.ReplaceAllString(reference.ReplaceAllString(n.text, "$1\x00"), "$1\x00")) {
			return &problem{line: line, key: k, text: "would send a secret to every worker; write it as ${NAME}, and set that variable on each"}
		}
		out.WriteString(strconv.Quote(n.text))
	default:
		brackets := map[kind]string{list: "[]", mapping: "{}"}[n.kind]
		out.WriteByte(brackets[0])
		for i, c := range n.children {
			if i > 0 {
				out.WriteString(", ")
			}
			inner := k.item(i)
			if n.kind == mapping {
				inner = k.child(c.name)
				out.WriteString(strconv.Quote(c.name) + ": ")
			}
			if p := c.node.share(inner, c.line, out); p != nil {
				return p
			}
		}
		out.WriteByte(brackets[1])
	}
	return nil
}

func spellsSecret(k key, text string) bool {
	switch last := k[len(k)-1]; {
	case k[0] == "actions" || len(k) > 3 || text == "":
		return false
	case last == "password" || last == "token":
		return text != "\x00"
	case last == "url" && k[0] == "notify": // its path is all that guards a topic
		return !strings.HasSuffix(text, "\x00") || spelledSecret.MatchString(text)
	default:
		return last == "url" && looksLikeURL(text) && spelledSecret.MatchString(text)
	}
}

// WithShared returns a machine's configuration with what Share gave in the place of its own. Variables
// are this machine's, and paths start from dir.
func WithShared(own Config, shared, dir string) (Config, error) {
	c, err := (&document{dir: cmp.Or(dir, "."), lines: map[string]int{}}).read(shared)
	own.Cameras, own.Actions, own.AlsoDefaults, own.Clip, own.Zoom = c.Cameras, c.Actions, c.AlsoDefaults, c.Clip, c.Zoom
	own.Off, own.Notify, own.HomeAssistant = c.Off, c.Notify, c.HomeAssistant
	return own, err
}
