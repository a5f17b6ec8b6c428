package pth

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func text(s string) string {
	return "X" + string(binary.LittleEndian.AppendUint32(nil, uint32(len(s)))) + s
}

// stateDict is a pickle of one tensor w, in storage 0, at an offset of 1.
func stateDict(storage, shape, strides string) string {
	return "\x80\x02}" + text("w") + "ctorch._utils\n_rebuild_tensor_v2\n((" + text("storage") + "ctorch\n" + storage + "\n" + text("0") + text("cpu") +
		"K\x07tQK\x01(" + shape + "t(" + strides + "t\x89ccollections\nOrderedDict\n)RtRs."
}

var transposed = stateDict("FloatStorage", "K\x02K\x03", "K\x01K\x02")

func read(t *testing.T, program string, limit int) (map[string]Tensor, error) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	values, _ := binary.Append(nil, binary.LittleEndian, []float32{0, 1, 2, 3, 4, 5, 6})
	for name, data := range map[string][]byte{"m/data.pkl": []byte(program), "m/data/0": values} {
		w, _ := archive.Create(name)
		_, _ = w.Write(data)
	}
	_ = archive.Close()
	path := filepath.Join(t.TempDir(), "m.pth")
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, limit)
}

func TestAViewOfAStorageIsLaidOutInOrder(t *testing.T) {
	if got, err := read(t, transposed, 7); err != nil || !slices.Equal(got["w"].Values, []float32{1, 3, 5, 2, 4, 6}) {
		t.Error(got, err)
	}
}

func TestWhatIsNotASmallStateDictIsRefused(t *testing.T) {
	for _, c := range []struct {
		program, want string
		limit         int
	}{
		{"\x80\x02cos\nsystem\n" + text("true") + "\x85R.", `asks for "os.system"`, 7},
		{stateDict("HalfStorage", "K\x02", "K\x01"), "only float32", 7},
		{"\x80\x02X\xff\xff\xff\x7f.", "something other", 7},
		{"\x80\x04\x8e\x00\x00\x00\x00\x00\x01\x00\x00.", "something other", 7},
		{"\x80\x02}" + text("epoch") + "K\x01s.", "something other", 7},
		{stateDict("FloatStorage", "J\x00\x00\x00\x7fJ\x00\x00\x00\x7f", "K\x00K\x00"), "does not fit", 7},
		{stateDict("FloatStorage", "K\x07", "K\x01"), "cut short", 7},
		{transposed, "larger than", 6},
		{strings.Repeat("(", maxPickle+1), "larger than", 7},
	} {
		if _, err := read(t, c.program, c.limit); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.program, err, c.want)
		}
	}
}

func FuzzLayouts(f *testing.F) {
	f.Add([]byte(transposed))
	f.Fuzz(func(t *testing.T, program []byte) {
		layouts, _ := Layouts(program)
		for _, l := range layouts {
			if tensor, err := l.view(make([]float32, 7)); err == nil && len(tensor.Values) > 7 {
				t.Errorf("%d values came of 7", len(tensor.Values))
			}
		}
	})
}
