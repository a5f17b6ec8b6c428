package evidence

import (
	"errors"
	"math"
	"time"

	"tubelet/ingest"
	"tubelet/video"
)

// Film returns an MP4 of decoded frames, each a JPEG.
func Film(frames []*video.Frame) (file []byte, err error) {
	if len(frames) == 0 {
		return nil, errors.New("there are no pictures")
	}
	packets, began := make(chan ingest.Packet, len(frames)), time.Now()
	for _, f := range frames {
		packets <- ingest.Packet{Units: [][]byte{f.JPEG(92)}, Time: f.Time, Arrived: began.Add(f.Time), Key: true}
	}
	close(packets)
	track := ingest.Track{Codec: ingest.MJPEG, Width: frames[0].Width, Height: frames[0].Height}
	err = writeMP4(track, packets, math.MaxInt64, func(data []byte) error { file = append(file, data...); return nil })
	return file, err
}
