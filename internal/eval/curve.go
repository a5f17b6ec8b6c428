package eval

import (
	"slices"

	"tubelet/smooth"
)

// Point is how an action fares at one threshold.
type Point struct {
	Threshold float32 `json:"threshold"`
	Tally
}

// only returns the set-up and the scores of one action.
func (s Setup) only(action int, videos []Video) (Setup, []Video) {
	videos = slices.Clone(videos)
	for i := range videos {
		videos[i].Clips = slices.Clone(videos[i].Clips)
		for j := range videos[i].Clips {
			c := &videos[i].Clips[j]
			c.Views = slices.Clone(c.Views)
			for k, v := range c.Views {
				c.Views[k].Scores = v.Scores[action : action+1]
			}
		}
	}
	return Setup{s.Names[action : action+1], []smooth.Rule{s.Rules[action]}, s.Hop}, videos
}

// Curve measures one action at thresholds from 0.05 to 0.95, the same in every zone.
func (s Setup) Curve(action int, videos []Video) (points []Point) {
	s, videos = s.only(action, videos)
	for step := 1; step < 20; step++ {
		s.Rules[0].Threshold, s.Rules[0].Zones = float32(step)/20, nil
		t := s.Measure(videos).Total
		t.Action = s.Names[0]
		points = append(points, Point{s.Rules[0].Threshold, t})
	}
	return points
}
