package mgmvit

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"tubelet/infer/nn"
)

// A file holds only a header, names, shapes and values, so these logits pin what format 1 means. If they
// change, models that users have trained will misbehave: raise the version, and keep reading this one.
func TestFormat1ComputesWhatItDid(t *testing.T) {
	const stored = `{"version":1,"frames":8,"side":64,"length_ns":1066666666,"width":32,"depths":[1,1,3,2],"pooling":"conv","kernel":"3x3x3",
		"score":"class","sampling":"cdf","units":2,"fusion":"weighted","fuse":"rest","learned":true,"classes":["a","b","c"],"crc32":""}`
	var h header
	must(t, json.Unmarshal([]byte(stored), &h))
	must(t, h.Check())
	l := NewLearner(h.Design, cpu, 0)
	for _, p := range l.All {
		for i, v := range hashed(fmt.Sprint(p.Name, p.Rows, p.Cols), len(p.Values)) {
			if p.Values[i] = v; p.Rows > 1 {
				p.Values[i] = (v - 0.5) * float32(3/math.Sqrt(float64(p.Cols)))
			}
		}
	}
	m := load(t, l.Weights(), nn.Float32, Granular, 1)
	got, _ := forward(m.Network, Pixels(hashed("clip", 3*8*64*64)))
	if want := []float32{1.7267038, -0.04281792, 1.5505332}; !(relativeError(got, want) < 1e-3) || m.Identity() != "mgmvit-64a9a1d030a0e3a1" {
		t.Errorf("%s gives %v, not %v", m.Identity(), got, want)
	}
}
