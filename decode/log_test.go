package decode

import "testing"

func FuzzLog(f *testing.F) {
	f.Add([]byte("[Parsed_showinfo_4 @ 0x1] n:   0 pts: 250000 pts_time:0.25 fmt:rgb24 sar:1/1 s:384x224 i:P iskey:1 type:I"))
	f.Add([]byte("n: 0 pts:  NOPTS pts_time:NOPTS s:-1x99999"))
	f.Fuzz(func(t *testing.T, line []byte) {
		if h, ok := new(logReader).read(line); ok && (h.width < 1 || h.height < 1 || h.width > maxSide || h.height > maxSide) {
			t.Errorf("accepted %dx%d", h.width, h.height)
		}
	})
}
