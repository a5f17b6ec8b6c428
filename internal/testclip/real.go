package testclip

import (
	"fmt"
	"testing"

	"tubelet/bench/footage"
	"tubelet/decode"
	"tubelet/video"
)

// RealFrames returns a late frame from each of n videos of fixed cameras in a folder of clips, with some short side.
// It skips the test if the clips are not there.
func RealFrames(t *testing.T, clips string, n, short int) (frames []*video.Frame) {
	t.Helper()
	videos, err := footage.Index(clips, "upfall", "gmdcsa24", "utinteraction")
	if err != nil {
		fmt.Printf("%s is skipped, as it needs real clips: %v\n", t.Name(), err)
		t.SkipNow()
	}
	for i := range n {
		picked, err := decode.Pick(t.Context(), videos[i*len(videos)/n].Path, decode.Options{Rate: 1, Short: short}, func(count int) []int {
			return []int{2 * count / 3}
		})
		if err != nil {
			t.Fatal(err)
		}
		frames = append(frames, &picked[0])
	}
	return frames
}
