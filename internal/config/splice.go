package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A setting is spliced into the text, as printing a parsed file again would lose its layout. This
// knows only as much YAML as it takes to find a key; Save checks the result.

// outline is a file's text, and a copy with blanks for its comments and x for all within quotes.
type outline struct {
	text, bare string
	comments   [][]int
}

var quoteOrComment = regexp.MustCompile(`(?m)(?:^|[ \t])(#.*)|(?:^[ \t]*|[:-][ \t]+|[,\[{:][ \t]*)("(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)

func newOutline(text string) outline {
	o, bare := outline{text: text}, []byte(text)
	for _, m := range quoteOrComment.FindAllStringSubmatchIndex(text, -1) {
		if m[2] >= 0 {
			o.comments = append(o.comments, m[2:4])
			copy(bare[m[2]:], strings.Repeat(" ", m[3]-m[2]))
		} else {
			copy(bare[m[4]+1:], strings.Repeat("x", m[5]-m[4]-2))
		}
	}
	o.bare = string(bare)
	return o
}

// entry runs from its key's start to its value's end. The value begins at value.
type entry struct {
	name              string
	start, value, end int
}

// section is a mapping. One in flow style has the place of its closing brace.
type section struct {
	entries []entry
	brace   int
}

var (
	keyEnd     = regexp.MustCompile(`:(\s|$)|["']:`)
	beforeBody = regexp.MustCompile(`^(\s|&\S+|(?m:^(---|%.*)))*`)
	bareKey    = regexp.MustCompile(`^\pL[\pL\pN_ -]*[\pL\pN_]$`)
)

func (o outline) section(from, to int) (s section) {
	from += len(beforeBody.FindString(o.bare[from:to]))
	var starts []int
	if strings.HasPrefix(o.bare[from:to], "{") {
		depth := 0
		for i := from; i < to && s.brace == 0; i++ {
			switch c := o.bare[i]; {
			case c == ',' && depth == 1, c == '{' && depth == 0:
				starts, depth = append(starts, i+1), 1
			case c == '{' || c == '[':
				depth++
			case c == '}' || c == ']':
				if depth--; depth == 0 {
					s.brace, to = i, i
				}
			}
		}
	} else {
		indent, at := o.column(from), o.lineStart(from)
		for line := range strings.Lines(o.bare[at:to]) {
			if rest := strings.TrimLeft(line, " "); len(line)-len(rest) == indent && strings.TrimSpace(rest) != "" && !strings.Contains("-]}.", rest[:1]) {
				starts = append(starts, at+indent)
			}
			at += len(line)
		}
	}
	ends := append(slices.Clone(starts), to)[1:]
	for i, start := range starts {
		piece := strings.TrimRight(o.bare[start:ends[i]], ", \t\n")
		e := entry{start: start + len(piece) - len(strings.TrimLeft(piece, " \t\n")), end: start + len(piece)}
		if colon := keyEnd.FindString(piece); colon != "" {
			e.value = start + strings.Index(piece, colon) + strings.Index(colon, ":") + 1
			if name, err := parse(o.text[e.start : e.value-1]); err == nil {
				e.name = name.text
				s.entries = append(s.entries, e)
			}
		}
	}
	return s
}

func (o outline) lineStart(at int) int { return strings.LastIndex(o.text[:at], "\n") + 1 }
func (o outline) lineEnd(at int) int   { return at + strings.Index(o.text[at:], "\n") }
func (o outline) column(at int) int    { return at - o.lineStart(at) }

// put returns the text with the setting in it.
func (s setting) put(text string) string {
	for _, ending := range []string{"\r\n", "\r"} {
		if strings.Contains(text, ending) {
			return strings.ReplaceAll(s.put(strings.ReplaceAll(text, ending, "\n")), "\n", ending)
		}
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	o, parent, inFlow := newOutline(text), entry{end: len(text)}, false
	for depth, name := range s.key {
		within := o.section(parent.value, parent.end)
		i := slices.IndexFunc(within.entries, func(e entry) bool { return e.name == name })
		switch {
		case i < 0 && s.value == "":
			return text
		case i < 0:
			return o.insert(within, parent, inFlow, setting{s.key[depth:], s.value})
		}
		parent, inFlow = within.entries[i], within.brace > 0
	}
	if s.value != "" {
		return o.replace(parent, parent.value, parent.end, " "+s.value)
	}
	return o.remove(parent, inFlow)
}

func (s setting) spelled(flow bool, indent int) string {
	name := s.key[0]
	if !bareKey.MatchString(name) || strings.EqualFold(name, "null") {
		name = strconv.Quote(name)
	}
	switch rest := (setting{s.key[1:], s.value}); {
	case len(rest.key) == 0:
		return name + ": " + s.value
	case flow:
		return name + ": {" + rest.spelled(true, 0) + "}"
	default:
		return name + ":\n" + strings.Repeat(" ", indent+2) + rest.spelled(false, indent+2)
	}
}

func (o outline) insert(within section, parent entry, inFlow bool, s setting) string {
	splice := func(at int, added string) string { return o.text[:at] + added + o.text[at:] }
	below := func(indent int) string { return "\n" + strings.Repeat(" ", indent) + s.spelled(false, indent) }
	if n := len(within.entries); n > 0 && within.brace > 0 {
		return splice(within.entries[n-1].end, ", "+s.spelled(true, 0))
	} else if n > 0 {
		last := within.entries[n-1]
		return splice(o.lineEnd(last.end), below(o.column(last.start)))
	}
	switch {
	case within.brace > 0:
		return splice(within.brace, s.spelled(true, 0))
	case parent.value == 0:
		return o.text + s.spelled(false, 0) + "\n"
	case inFlow || parent.end > parent.value: // null, spelled out
		return o.replace(parent, parent.value, parent.end, " {"+s.spelled(true, 0)+"}")
	}
	return splice(o.lineEnd(parent.end), below(o.column(parent.start)+2))
}

// replace moves the comments in what it replaces to the lines above their entry.
func (o outline) replace(e entry, from, to int, with string) string {
	line, saved := o.lineStart(e.start), ""
	indent := o.text[line : len(o.text)-len(strings.TrimLeft(o.text[line:], " "))]
	for _, c := range o.comments {
		if c[0] >= from && c[0] < to {
			saved += indent + o.text[c[0]:c[1]] + "\n"
		}
	}
	return o.text[:line] + saved + o.text[line:from] + with + o.text[to:]
}

func (o outline) remove(e entry, inFlow bool) string {
	from, to := e.start, e.end
	if after := strings.TrimLeft(o.bare[to:], " \t\n"); inFlow && after[0] == ',' {
		to = len(o.text) - len(strings.TrimLeft(after[1:], " "))
	} else if before := strings.TrimRight(o.bare[o.lineStart(from):from], " "); inFlow && strings.HasSuffix(before, ",") {
		from = o.lineStart(from) + len(before) - 1
	} else if !inFlow {
		from, to = o.lineStart(from), o.lineEnd(to)+1
	}
	return o.replace(e, from, to, "")
}
