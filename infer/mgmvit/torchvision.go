package mgmvit

import (
	"fmt"
	"slices"
	"strings"

	"tubelet/infer/action"
	"tubelet/infer/hub"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/nn/pth"
)

// Checkpoint is torchvision's MViTv2-S, trained on Kinetics-400.
var Checkpoint = hub.Checkpoint{
	URL:    "https://download.pytorch.org/models/mvit_v2_s-ae3be167.pth",
	SHA256: "ae3be16733081f6d1cd40e4ab980ca23d6df6dc6486d15ada05a5e8ab8c9b975",
}

var ownNames = strings.NewReplacer(
	"conv_proj", embedName, "head.1", headName, "pos_encoding.class_token", "class", "norm1", "norm", "norm2", "mlp_norm",
	"attn.project.0", "out", "project", "widen", "attn.", "", "pool.weight", "filter", "norm_act.0", "norm", "mlp.0", "up", "mlp.3", "down",
)

func readTorchvision(path string) (Weights, error) {
	tensors, err := pth.Read(path, maxBytes/8)
	if err != nil {
		return Weights{}, err
	}
	w := Weights{Base(), nn.Stored{}}
	if w.Classes = action.Kinetics(); !slices.Equal(tensors["head.1.bias"].Shape, []int{len(w.Classes)}) {
		return w, fmt.Errorf("it is not the state_dict of torchvision's mvit_v2_s with %d classes", len(w.Classes))
	}
	for name, t := range tensors {
		for _, p := range convert(ownNames.Replace(name), t) {
			w.Stored[p.Name] = p
		}
	}
	return w, nil
}

// convert lays a tensor out as the network wants it. One of a wrong shape is refused when that is loaded.
func convert(name string, t pth.Tensor) []*nn.Parameter {
	p := &nn.Parameter{Name: name, Rows: 1, Cols: len(t.Values), Values: t.Values}
	if len(t.Shape) > 1 {
		p.Rows, p.Cols = t.Shape[0], len(t.Values)/t.Shape[0]
	}
	// move gives p a new shape, and each element the place that to says.
	move := func(rows, cols int, to func(row, col int) int) {
		p.Values = make([]float32, rows*cols)
		for i, v := range t.Values {
			p.Values[to(i/p.Cols, i%p.Cols)] = v
		}
		p.Rows, p.Cols = rows, cols
	}
	switch size := tubeletSize.size(); {
	case name == embedName+".weight" && p.Cols == 3*size:
		move(p.Rows, tubeletWidth, func(row, col int) int { return row*tubeletWidth + col%size*3 + col/size })
	case name == headName+".weight" && p.Rows == action.Classes:
		move(kernel.Pad(p.Rows), p.Cols, func(row, col int) int { return row*p.Cols + col })
	case name == headName+".bias":
		move(1, kernel.Pad(p.Cols), func(row, col int) int { return col })
	case strings.HasSuffix(name, ".filter"):
		move(p.Cols, p.Rows, func(row, col int) int { return col*p.Rows + row })
	case strings.Contains(name, ".qkv.") && p.Rows == 1:
		return split(p, nn.Parameter{Rows: 1, Cols: p.Cols / 3}, nn.Parameter{Rows: 1, Cols: p.Cols - p.Cols/3})
	case strings.Contains(name, ".qkv."):
		return split(p, nn.Parameter{Rows: p.Rows / 3, Cols: p.Cols}, nn.Parameter{Rows: p.Rows - p.Rows/3, Cols: p.Cols})
	}
	return []*nn.Parameter{p}
}

// split parts the queries' projection from that of the keys and values, as they may read different rows.
func split(p *nn.Parameter, q, kv nn.Parameter) []*nn.Parameter {
	q.Name, q.Values = strings.Replace(p.Name, ".qkv.", ".q.", 1), p.Values[:q.Rows*q.Cols]
	kv.Name, kv.Values = strings.Replace(p.Name, ".qkv.", ".kv.", 1), p.Values[q.Rows*q.Cols:]
	return []*nn.Parameter{&q, &kv}
}
