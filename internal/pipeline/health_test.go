package pipeline

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tubelet/event"
	"tubelet/ingest"
	"tubelet/video"
)

func TestTroubleIsReportedOnceAndClears(t *testing.T) {
	var said []string
	h := health{report: func(s event.Status) {
		detail, _, _ := strings.Cut(s.Detail, " ")
		said = append(said, string(s.State)+" "+s.Reason+" "+detail)
	}}
	h.connection(ingest.Status{State: ingest.Online, Reason: ingest.Connected, Detail: "H.264"})
	start, p := h.since, progress{}
	for second := 1; second <= 300; second++ {
		p.Work.Frames += 4
		if second > 10 && second <= 25 {
			p.Work.Frames, p.Shed = p.Work.Frames-1, p.Shed+1
		}
		if second == 42 {
			p.damaged += 30
		}
		if second < 100 || second > 280 {
			p.Clip.Frames = []*video.Frame{{Pix: []byte{byte(second)}}}
		}
		h.count(p, start.Add(time.Duration(second)*time.Second))
	}
	const online = "online connected H.264"
	if want := []string{online, "degraded shedding 25%", online, "degraded damaged 30", online, "degraded frozen the", online}; !slices.Equal(said, want) {
		t.Errorf("got %q, want %q", said, want)
	}
}
