package pipeline

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tubelet/infer"
	"tubelet/ingest"
	"tubelet/publish"
)

func TestSheddingIsReportedOnceAndClears(t *testing.T) {
	var said []string
	h := health{report: func(s publish.Status) {
		detail, _, _ := strings.Cut(s.Detail, " ")
		said = append(said, string(s.State)+" "+s.Reason+" "+detail)
	}}
	h.connection(ingest.Status{State: ingest.Online, Reason: ingest.Connected, Detail: "H.264"})
	start, last := h.since, infer.Result{}
	for second := 1; second <= 40; second++ {
		r := last
		r.Work.Frames += 4
		if second > 10 && second <= 25 {
			r.Work.Frames, r.Shed = r.Work.Frames-1, r.Shed+1
		}
		h.count(last, r, start.Add(time.Duration(second)*time.Second))
		last = r
	}
	if want := []string{"online connected H.264", "degraded shedding 25%", "online connected H.264"}; !slices.Equal(said, want) {
		t.Errorf("got %q, want %q", said, want)
	}
}
