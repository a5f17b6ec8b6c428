package mgmvit

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/nn/pth"
	"tubelet/video"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// hashed is the twin of that in testdata/mvit.py.
func hashed(name string, count int) []float32 {
	values, start := make([]float32, count), crc32.ChecksumIEEE([]byte(name))
	for i := range values {
		x := start + uint32(i)
		for range 2 {
			x *= 0x9E3779B1
			x ^= x >> 15
		}
		values[i] = float32(x>>8) / (1 << 24)
	}
	return values
}

// seededBase reads a .pth file of the pickle that torch.save wrote, and the weights that went with it.
func seededBase(t testing.TB) Weights {
	program, err := os.ReadFile("testdata/mvit_v2_s.pkl")
	must(t, err)
	layouts, err := pth.Layouts(program)
	must(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "mvit_v2_s.pth"))
	must(t, err)
	archive := zip.NewWriter(file)
	add := func(name string, data []byte) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: "archive/" + name})
		must(t, err)
		_, err = w.Write(data)
		must(t, err)
	}
	add("data.pkl", program)
	for name, l := range layouts {
		count, mean, spread := 1, float32(0), float32(0.4)
		for _, n := range l.Shape {
			count *= n
		}
		if len(l.Shape) > 1 {
			spread = float32(3 / math.Sqrt(float64(count/l.Shape[0])))
		} else if strings.HasSuffix(name, "weight") {
			mean = 1
		}
		values := hashed(name, count)
		for i, v := range values {
			values[i] = mean + spread*(v-0.5)
		}
		data, _ := binary.Append(nil, binary.LittleEndian, values)
		add("data/"+l.Storage, data)
	}
	must(t, archive.Close())
	must(t, file.Close())
	w, err := Read(file.Name())
	must(t, err)
	return w
}

func load(t testing.TB, w Weights, precision nn.Precision, savings Savings, threads int) *Model {
	m, err := w.Load(nn.NewCPU(kernel.Best(), threads), precision, savings)
	must(t, err)
	return m
}

func referenceClip() (frames []*video.Frame) {
	pix := make([]byte, 16*224*224*3)
	for i, v := range hashed("clip", len(pix)) {
		pix[i] = byte(int(128*v) + (i/3%224+i/(3*224)*2)%128)
	}
	for frame := range slices.Chunk(pix, 224*224*3) {
		frames = append(frames, &video.Frame{Width: 224, Height: 224, Pix: frame})
	}
	return frames
}

// relativeError is the largest difference, against the root mean square of what is wanted.
func relativeError(got, want []float32) (most float64) {
	var square float64
	for i, w := range want {
		most, square = max(most, math.Abs(float64(got[i]-w))), square+float64(w*w)
	}
	return most / math.Sqrt(square/float64(len(want)))
}

func TestTheBaseIsTorchvisions(t *testing.T) {
	var want []float32
	data, err := os.ReadFile("testdata/logits.json")
	must(t, err)
	must(t, json.Unmarshal(data, &want))
	w, frames := seededBase(t), referenceClip()
	for _, c := range []struct {
		precision       nn.Precision
		savings         Savings
		tolerance       float64
		fewest, mostGMA float64
	}{
		{nn.Float32, None, 1e-3, 64.15, 64.25},
		{nn.Float32, Unread, 1e-3, 60, 61},
		{nn.Int8, None, 0.2, 64.15, 64.25},
		{nn.Int8, Granular, 2, 35, 43.8},
	} {
		m := load(t, w, c.precision, c.savings, 2)
		r := m.Run([]infer.Job{{View: m.NewView(), Frames: frames}})[0]
		off, work := relativeError(r.Logits, want), float64(r.MultiplyAdds)/1e9
		if t.Logf("%+v: off by %.2g, at %.3f G multiply-adds", c, off, work); !(off < c.tolerance) || work < c.fewest || work > c.mostGMA {
			t.Fail()
		}
	}
}

// Top-k takes all K samples, where the inverse CDF takes fewer.
func TestTheMostThatGranularityCosts(t *testing.T) {
	d := Base()
	d.Sampling, d.Learned, d.Classes = "top-k", true, make([]string, 400)
	m := load(t, NewLearner(d, nn.NewCPU(kernel.Best(), 1), 1).Weights(), nn.Int8, Granular, 2)
	work := float64(m.Run([]infer.Job{{View: m.NewView(), Frames: referenceClip()}})[0].MultiplyAdds) / 1e9
	if t.Logf("%.3f G multiply-adds", work); work > 43.8 {
		t.Fail()
	}
}
