package ingest

import (
	"context"
	"time"
)

// receivePictures waits for its first picture however long that takes, so that it is never between retries.
func (s Source) receivePictures(ctx context.Context, f *feed) error {
	f.describe(Track{Codec: MJPEG})
	f.silence.Stop()
	f.news <- Status{Offline, Silent, "no page is sending its camera; open this camera in the console"}
	for began := time.Now(); ; {
		select {
		case picture := <-s.Pictures:
			f.put([][]byte{picture}, time.Since(began))
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
