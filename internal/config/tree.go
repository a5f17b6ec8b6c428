package config

import (
	"github.com/goccy/go-yaml/ast"
)

type kind int

const (
	blank kind = iota
	scalar
	list
	mapping
)

// A node is a piece of YAML with its aliases followed. A scalar stays as it was spelled, since only the
// setting knows whether 0123 is a number or a password.
type node struct {
	kind     kind
	text     string
	children []child
	size     int // nodes in all, counting those behind an alias each time
}

// A child is an entry of a mapping or, without a name, an item of a list.
type child struct {
	name string
	line int
	node *node
}

// builder makes nodes from the parser's tree.
type builder struct {
	anchors map[string]*node // a node enters only when complete, which rules out cycles
	aliased int              // nodes brought in by aliases so far
}

func line(n ast.Node) int { return n.GetToken().Position.Line }

func (b *builder) build(from ast.Node) (*node, error) {
	switch from := from.(type) {
	case nil, *ast.NullNode:
		return &node{size: 1}, nil
	case *ast.AnchorNode:
		n, err := b.build(from.Value)
		if err == nil && n.kind == blank {
			err = atLine(line(from), "an anchor with no value; put quotes round a value that starts with &")
		}
		b.anchors[from.Name.GetToken().Value] = n
		return n, err
	case *ast.AliasNode:
		n, ok := b.anchors[from.Value.GetToken().Value]
		if !ok {
			return nil, atLine(line(from), "an alias of no earlier anchor; put quotes round a value that starts with *")
		}
		if b.aliased += n.size; b.aliased > maxAliased {
			return nil, atLine(line(from), "aliases expand to more than %d values", maxAliased)
		}
		return n, nil
	case *ast.TagNode:
		if from.Start.Value != "!!str" {
			return nil, atLine(line(from), "YAML tags are not supported; put quotes round a value that starts with !")
		}
		return b.build(from.Value)
	case *ast.MappingKeyNode:
		return b.build(from.Value)
	case *ast.MappingNode:
		return b.mapping(from)
	case *ast.SequenceNode:
		return b.list(from)
	case *ast.LiteralNode:
		return &node{kind: scalar, text: from.Value.Value, size: 1}, nil
	default:
		return &node{kind: scalar, text: from.GetToken().Value, size: 1}, nil
	}
}

func (b *builder) list(from *ast.SequenceNode) (*node, error) {
	n := &node{kind: list, size: 1}
	for _, item := range from.Values {
		built, err := b.build(item)
		if err != nil {
			return nil, err
		}
		n.add(child{line: line(item), node: built})
	}
	return n, nil
}

func (b *builder) mapping(from *ast.MappingNode) (*node, error) {
	n := &node{kind: mapping, size: 1}
	seen := map[string]int{}
	var merged []child
	for _, entry := range from.Values {
		at := line(entry.Key)
		name, err := b.build(entry.Key)
		if err != nil {
			return nil, err
		}
		if name.kind != scalar {
			return nil, atLine(at, "a key must be text; put quotes round it")
		}
		if first, ok := seen[name.text]; ok {
			return nil, atLine(at, "%s is already set on line %d", mention("key", name.text), first)
		}
		seen[name.text] = at

		built, err := b.build(entry.Value)
		if err != nil {
			return nil, err
		}
		if !entry.Key.IsMergeKey() {
			n.add(child{name.text, at, built})
		} else if merged, err = inherited(built, at); err != nil {
			return nil, err
		}
	}
	for _, c := range merged {
		if _, overridden := seen[c.name]; !overridden {
			seen[c.name] = c.line
			n.add(c)
		}
	}
	return n, nil
}

// inherited lists the entries that "<<: from" offers, those that win coming first.
func inherited(from *node, at int) ([]child, error) {
	sources := []child{{node: from}}
	if from.kind == list {
		sources = from.children
	}
	var entries []child
	for _, source := range sources {
		if source.node.kind != mapping {
			return nil, atLine(at, "<< takes an alias of a section, or a list of them")
		}
		entries = append(entries, source.node.children...)
	}
	return entries, nil
}

func (n *node) add(c child) {
	n.children = append(n.children, c)
	n.size += c.node.size
}
