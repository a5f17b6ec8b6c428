package config

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// pastedKey looks like a key, as in text copied from a web page, but YAML reads it as part of a value.
var pastedKey = regexp.MustCompile(`(?m)^ *\w+:\x{a0}`)

// parse returns the tree of the one YAML document in text.
func parse(text string) (*node, error) {
	// Left in, a character that the decoder replaced would silently change a name or a password.
	if at := strings.IndexAny(text, "\x00\uFFFD"); at >= 0 {
		return nil, atLine(1+strings.Count(text[:at], "\n"), "not UTF-8 text; save the file as UTF-8")
	}
	if at := pastedKey.FindStringIndex(text); at != nil {
		return nil, atLine(1+strings.Count(text[:at[0]], "\n"), "a no-break space follows the colon; type a plain one")
	}
	// The lexer counts a comment that ends in CRLF as two lines.
	tokens := lexer.Tokenize(strings.ReplaceAll(text, "\r\n", "\n"))
	if err := cmp.Or(checkHeaders(tokens), checkShape(tokens)); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxProblem(err)
	}

	var body ast.Node
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			return nil, atLine(line(doc.Body), "a second YAML document; remove the --- above it")
		}
		body = doc.Body
	}
	b := builder{anchors: map[string]*node{}}
	return b.build(body)
}

// syntaxProblem keeps only the parser's line, as its messages can quote the file.
func syntaxProblem(err error) error {
	at := 1
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		at = located.GetToken().Position.Line
		if strings.Contains(located.GetMessage(), "tab") || strings.Contains(located.GetMessage(), "\t") {
			return atLine(at, "not valid YAML; indent with spaces, not tabs")
		}
	}
	return atLine(at, "not valid YAML; check the indentation, and put quotes round a value with special characters")
}

// checkHeaders refuses an empty first document, after which the parser silently drops the rest.
func checkHeaders(tokens token.Tokens) error {
	previous := token.UnknownType
	for _, t := range tokens {
		if t.Type == token.DocumentHeaderType && previous == token.DocumentHeaderType {
			return atLine(t.Position.Line, "a second YAML document; remove this ---")
		}
		if t.Type != token.CommentType {
			previous = t.Type
		}
	}
	return nil
}

// checkShape refuses, from the tokens alone, what would make the parser slow.
func checkShape(tokens token.Tokens) error {
	type block struct{ column, keys int }
	var blocks []block
	brackets := 0
	for _, t := range tokens {
		isKey := t.NextType() == token.MappingValueType
		switch {
		case t.Type == token.SequenceStartType, t.Type == token.MappingStartType:
			brackets++
		case t.Type == token.SequenceEndType, t.Type == token.MappingEndType:
			brackets = max(0, brackets-1)
		case isKey && utf8.RuneCountInString(t.Value) > maxName:
			return atLine(t.Position.Line, "a key is longer than %d characters", maxName)
		case brackets == 0 && (isKey || t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType):
			for len(blocks) > 0 && blocks[len(blocks)-1].column > t.Position.Column {
				blocks = blocks[:len(blocks)-1]
			}
			if len(blocks) == 0 || blocks[len(blocks)-1].column < t.Position.Column {
				blocks = append(blocks, block{column: t.Position.Column})
			}
			inner := &blocks[len(blocks)-1]
			if inner.keys++; inner.keys > maxKeys {
				return atLine(t.Position.Line, "more than %d entries in one section", maxKeys)
			}
		}
		if len(blocks)+brackets > maxDepth {
			return atLine(t.Position.Line, "nested more than %d deep", maxDepth)
		}
	}
	return nil
}
