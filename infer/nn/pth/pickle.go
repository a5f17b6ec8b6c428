package pth

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
)

const maxAxes = 8

var errForeign = errors.New("it holds something other than a state_dict; save model.state_dict() alone")

// Layout says where a tensor lies.
type Layout struct {
	// Storage is the name of its record.
	Storage string
	Shape   []int

	offset  int
	strides []int
}

// Layouts reads the pickle of a state_dict.
func Layouts(program []byte) (map[string]Layout, error) {
	if !plain(program) {
		return nil, errForeign
	}
	u := pickle.NewUnpickler(bytes.NewReader(program))
	u.PersistentLoad = func(id any) (any, error) { return id, nil }
	u.FindClass = func(module, name string) (any, error) {
		switch module + "." + name {
		case "torch._utils._rebuild_tensor_v2":
			return rebuilder{}, nil
		case "torch.FloatStorage":
			return name, nil
		}
		return nil, fmt.Errorf("it asks for %q, and only float32 tensors are read", module+"."+name)
	}
	loaded, err := u.Load()
	if err != nil {
		return nil, err
	}
	var entries types.Dict
	switch d := loaded.(type) {
	case *types.Dict:
		entries = *d
	case *types.OrderedDict:
		for _, e := range d.Map {
			entries.Set(e.Key, e.Value)
		}
	}
	layouts := map[string]Layout{}
	for _, e := range entries {
		name, _ := e.Key.(string)
		l, ok := e.Value.(*Layout)
		if !ok {
			return nil, errForeign
		}
		layouts[name] = *l
	}
	return layouts, nil
}

// operands has the number of bytes that follow each instruction that PyTorch uses, of those with a fixed one.
var operands = map[byte]int{
	0x80: 1, 'q': 1, 'r': 4, 'h': 1, 'j': 4, 'K': 1, 'M': 2, 'J': 4,
	'(': 0, ')': 0, '}': 0, 't': 0, 'u': 0, 's': 0, 'R': 0, 'Q': 0, 'b': 0, '.': 0, 0x85: 0, 0x86: 0, 0x87: 0, 0x88: 0, 0x89: 0,
}

// plain reports whether a pickle has only those, global names and strings, and no string claims more
// bytes than there are. The unpickler would make room for it first.
func plain(program []byte) bool {
	for len(program) > 0 {
		op, rest := program[0], program[1:]
		n, known := operands[op]
		switch {
		case op == 'X' && len(rest) >= 4:
			n, known = 4+int(min(binary.LittleEndian.Uint32(rest), maxPickle)), true
		case op == 'c':
			lines := bytes.SplitN(rest, []byte("\n"), 3)
			n, known = len(rest)-len(lines[len(lines)-1]), len(lines) == 3
		}
		if !known || n > len(rest) {
			return false
		}
		program = rest[n:]
	}
	return true
}

// rebuilder stands in for the function that makes a tensor of a storage, an offset, a shape and strides.
type rebuilder struct{}

func (rebuilder) Call(args ...any) (any, error) {
	if len(args) < 4 {
		return nil, errForeign
	}
	l, ok := &Layout{}, true
	if id, is := args[0].(*types.Tuple); is && id.Len() == 5 {
		l.Storage, _ = id.Get(2).(string)
	}
	l.offset, _ = args[1].(int)
	integers := func(arg any) (list []int) {
		tuple, is := arg.(*types.Tuple)
		ok = ok && is && tuple.Len() <= maxAxes
		for i := 0; ok && i < tuple.Len(); i++ {
			var n int
			n, ok = tuple.Get(i).(int)
			list = append(list, n)
		}
		return list
	}
	if l.Shape, l.strides = integers(args[2]), integers(args[3]); !ok || len(l.Shape) != len(l.strides) {
		return nil, errForeign
	}
	return l, nil
}
