package evidence_test

import (
	"bytes"
	"context"
	"fmt"
	"image/jpeg"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tubelet/event"
	"tubelet/ingest"
	"tubelet/internal/evidence"
	"tubelet/internal/testcam"
	"tubelet/video"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string, maxBytes int64) *evidence.Store {
	t.Helper()
	s, err := evidence.Open(t.Context(), dir, time.Hour, maxBytes, slog.New(slog.DiscardHandler))
	check(t, err)
	return s
}

// oneSecond returns a camera's packets for one keyframe interval of 10 pictures, and their checksums.
func oneSecond(t *testing.T, encoding string) (track ingest.Track, packets []ingest.Packet, sums []string) {
	path := filepath.Join(t.TempDir(), "second.mkv")
	check(t, testcam.Make(path, "-f lavfi -i testsrc2=s=160x96:r=10:d=1 "+encoding))
	camera, err := testcam.Start(path, testcam.Options{})
	check(t, err)
	defer camera.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	check(t, ingest.Watch(ctx, ingest.Source{URL: camera.URL(0)}, func(_ context.Context, s *ingest.Session) error {
		for track = s.Track; len(packets) < 10; {
			packets = append(packets, <-s.Packets)
		}
		cancel()
		return nil
	}, func(ingest.Status) {}))
	return track, packets, pictures(t, path)
}

// pictures decodes a file into a checksum for each picture.
func pictures(t *testing.T, path string) (sums []string) {
	out, err := exec.Command("ffmpeg", "-v", "quiet", "-i", path, "-fps_mode", "passthrough", "-f", "framemd5", "-").Output()
	check(t, err)
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); line[0] != '#' {
			sums = append(sums, fields[len(fields)-1])
		}
	}
	return sums
}

func TestAClipIsTheCamerasOwnPicturesWithMargins(t *testing.T) {
	for name, encoding := range map[string]string{
		"H.264":               "-pix_fmt yuv420p -bf 0",
		"H.264 with B-frames": "-pix_fmt yuv420p -bf 3 -b_strategy 0",
		"H.265":               "-pix_fmt yuv420p -c:v libx265 -x265-params log-level=none",
		"MJPEG":               "-c:v mjpeg -pix_fmt yuvj420p -huffman default",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			track, packets, sums := oneSecond(t, encoding)
			store, id, zero := open(t, t.TempDir()+"/evidence", 1<<30), event.NewID(), time.Now()
			at := func(second int) time.Time { return zero.Add(time.Duration(second) * time.Second) }
			recorder, path := evidence.NewRecorder(track, func() time.Duration { return 3 * time.Second }), ""
			for second := range 40 {
				switch second {
				case 23: // the event ran from 20 s to 24 s, and both ends are known late
					path = filepath.Join(store.Dir, recorder.Start(store, id, at(20)))
				case 26:
					recorder.End(id, at(24).Add(-time.Millisecond))
				}
				for i, p := range packets {
					p.Arrived, p.Time = at(second).Add(time.Duration(i)*time.Second/10), p.Time+time.Duration(second)*time.Second
					if second >= 22 {
						p.Time -= time.Hour // the camera's clock was set
					}
					recorder.Add(p)
				}
			}
			store.Wait()

			if got := pictures(t, path); !slices.Equal(got, slices.Repeat(sums, 14)) {
				t.Errorf("got %d pictures, want the camera's 140", len(got))
			}
			said, err := exec.Command("ffprobe", "-v", "warning", "-show_entries", "format=duration", "-of", "csv=p=0", path).CombinedOutput()
			var seconds float64
			if _, scanErr := fmt.Sscan(string(said), &seconds); err != nil || scanErr != nil || seconds < 13.5 || seconds > 14.5 {
				t.Errorf("want 14 s, got %s", said)
			}
			info, err := os.Stat(path)
			check(t, err)
			if folder, _ := os.Stat(store.Dir); info.Mode().Perm() != 0o600 || folder.Mode().Perm() != 0o700 {
				t.Errorf("others can read it: %v in %v", info.Mode(), folder.Mode())
			}
			check(t, os.Truncate(path, info.Size()/2))
			if got := pictures(t, path); len(got) < 55 || !slices.Equal(got[:50], slices.Repeat(sums, 5)) {
				t.Errorf("half of the file has %d pictures", len(got))
			}
		})
	}
}

func TestTheOldestEvidenceGoesFirst(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "holiday.mp4"), make([]byte, 1e5), 0o600))
	frame := &video.Frame{Width: 16, Height: 16, Pix: bytes.Repeat([]byte{200, 0, 0}, 256)}
	synctest.Test(t, func(t *testing.T) {
		store := open(t, dir, 10_000)
		var names []string
		for i := range 100 {
			names = append(names, store.Snapshot(fmt.Sprintf("%026d", i), frame))
			synctest.Wait()
		}
		kept, _ := filepath.Glob(filepath.Join(dir, "0*"))
		data, err := os.ReadFile(filepath.Join(dir, names[100-len(kept)]))
		check(t, err)
		if total := len(kept) * len(data); total > 10_000 || total < 8_000 {
			t.Errorf("%d bytes are kept", total)
		}
		picture, err := jpeg.Decode(bytes.NewReader(data))
		check(t, err)
		if r, g, _, _ := picture.At(8, 8).RGBA(); r>>8 < 195 || g>>8 > 5 {
			t.Errorf("the picture is %v", picture.At(8, 8))
		}

		for _, path := range kept {
			check(t, os.Chtimes(path, time.Now(), time.Now()))
		}
		time.Sleep(62 * time.Minute)
		if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "holiday.mp4" {
			t.Errorf("after the age limit: %v", left)
		}
	})
}

func TestAFolderThatCannotBeWrittenGivesNoLinks(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	var log bytes.Buffer
	store, err := evidence.Open(t.Context(), file, time.Hour, 1<<20, slog.New(slog.NewTextHandler(&log, nil)))
	check(t, err)
	picture := store.Snapshot(event.NewID(), &video.Frame{Width: 1, Height: 1, Pix: make([]byte, 3)})
	clip := evidence.NewRecorder(ingest.Track{}, nil).Start(store, event.NewID(), time.Now())
	if picture != "" || clip != "" || strings.Count(log.String(), "cannot keep evidence") != 1 {
		t.Errorf("picture %q, clip %q, log %s", picture, clip, &log)
	}
}
