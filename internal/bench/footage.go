package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"tubelet/ingest"
	"tubelet/internal/testcam"
)

// Footage is what the cameras send.
type Footage struct {
	// Video is a file, of which the first two minutes are used. Without one, two textured figures
	// cross a still background.
	Video string
	// Height is of a 16:9 picture.
	Height, FPS int
	// Codec is h264 or h265.
	Codec string
}

func (f Footage) String() string {
	return fmt.Sprintf("%dx%d %s at %d fps", f.width(), f.Height, f.Codec, f.FPS)
}

func (f Footage) width() int { return f.Height * 8 / 9 * 2 }

const figures = "smptehdbars=s=640x360[room];testsrc2=s=70x200,split[a][b];" +
	"[room][a]overlay=x=285+280*sin(t*PI/5):y=140[one];[one][b]overlay=x=285+200*cos(t*PI/10):y=60,trim=duration=20"

// Serve encodes the footage as a camera would, with a keyframe every two seconds, no B-frames and
// 0.15 bits a pixel, and starts a server that loops it.
func (f Footage) Serve(ctx context.Context) (*testcam.Server, error) {
	input := []string{"-f", "lavfi", "-i", figures}
	if f.Video != "" {
		if err := (ingest.Source{URL: f.Video}).CheckFile(); err != nil {
			return nil, err
		}
		input = []string{"-i", "file:" + f.Video}
	}
	dir, err := os.MkdirTemp("", "tubelet-bench")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "camera.mp4")
	encoder := map[string]string{"h264": "libx264", "h265": "libx265 -x265-params log-level=none:open-gop=0"}[f.Codec]
	output := fmt.Sprintf("-t 120 -an -vf fps=%d,scale=%d:%d,setsar=1 -pix_fmt yuv420p -c:v %s -preset veryfast -bf 0 -g %d -b:v %d",
		f.FPS, f.width(), f.Height, encoder, 2*f.FPS, f.width()*f.Height*f.FPS*15/100)
	args := append(append(append([]string{"-v", "error", "-nostdin"}, input...), strings.Fields(output)...), path)
	if said, err := exec.CommandContext(ctx, "ffmpeg", args...).CombinedOutput(); err != nil {
		lines := strings.Split(strings.TrimSpace(string(said)), "\n")
		return nil, fmt.Errorf("FFmpeg cannot encode %s as %s: %s (%w)", f.Video, f, lines[len(lines)-1], err)
	}
	return testcam.Start(path, testcam.Options{})
}
