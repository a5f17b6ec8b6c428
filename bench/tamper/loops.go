package main

import (
	"fmt"
	"path/filepath"
	"time"

	"tubelet/tamper"
	"tubelet/video"
)

// loopTime is how long each video is played, unless it is longer itself.
const loopTime = 2 * time.Minute

// report is a change of the verdict, at a time counted from the first frame.
type report struct {
	kind tamper.Kind
	at   time.Duration
}

// play gives a new detector count frames, and returns each change of its verdict.
func play(count int, frame func(i int) *video.Frame) []report {
	var detector tamper.Detector
	var reports []report
	start := time.Unix(0, 0)
	last := tamper.None
	for i := range count {
		at := time.Duration(i) * hop
		kind := detector.Add(frame(i), start.Add(at)).Kind
		if kind != last {
			reports = append(reports, report{kind, at})
		}
		last = kind
	}
	return reports
}

// measureLoops plays each video in a plain loop, and again forwards and backwards. Any report is false.
func measureLoops(c cache, paths []string) error {
	var footage, played time.Duration
	falseReports, unlooped := 0, 0
	for _, path := range paths {
		frames, err := c.get(filepath.Base(path), path, func() ([]video.Frame, error) { return decodeFrames(path) })
		if err != nil {
			return err
		}
		n := len(frames)
		count := max(n, int(loopTime/hop))
		looped := play(count, func(i int) *video.Frame { return &frames[i%n] })
		bounced := play(count, func(i int) *video.Frame { return &frames[min(i%(2*n), 2*n-1-i%(2*n))] })
		for _, r := range append(looped, bounced...) {
			if r.kind != tamper.None {
				fmt.Printf("false: %s at %v in %s\n", r.kind, r.at, path)
				falseReports++
			}
		}
		for _, r := range looped {
			if r.kind != tamper.None && r.at < time.Duration(n)*hop {
				unlooped++
			}
		}
		footage += time.Duration(n) * hop
		played += 2 * time.Duration(count) * hop
	}
	fmt.Printf("%d videos, %.2f h of footage, looped for %.1f h: %d false reports, %.2f an hour\n",
		len(paths), footage.Hours(), played.Hours(), falseReports, float64(falseReports)/played.Hours())
	fmt.Printf("%d of them came before the video was looped\n", unlooped)
	return nil
}
