package testcam

import (
	"testing"
	"time"
)

func TestCamerasStartApart(t *testing.T) {
	v := video{frames: make([]frame, 300)}
	for i := range v.frames {
		v.frames[i].key = i%30 == 0
	}
	if first, wait := v.entry(0); first != 0 || wait != 0 {
		t.Errorf("camera 0 starts at frame %d after %v", first, wait)
	}
	places, phases := map[int]bool{}, map[time.Duration]bool{}
	for camera := range 48 {
		first, wait := v.entry(camera)
		if !v.frames[first].key {
			t.Errorf("camera %d starts between keyframes", camera)
		}
		places[first], phases[wait] = true, true
	}
	if len(places) != 10 || len(phases) != 48 {
		t.Errorf("48 cameras have %d places and %d phases", len(places), len(phases))
	}
}
