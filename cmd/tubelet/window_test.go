//go:build gocv

package main

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"
)

func TestTheWindowShowsAFileWithItsLabels(t *testing.T) {
	screen := exec.CommandContext(t.Context(), "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "480x320x24")
	said, err := screen.StdoutPipe()
	must(t, err)
	must(t, screen.Start())
	t.Cleanup(func() { _ = screen.Wait() })
	number, err := bufio.NewReader(said).ReadString('\n')
	must(t, err)
	display := ":" + strings.TrimSpace(number)

	cmd := command(t, "demo", "--window", colours(t, 0, 2, 2), "--action", red)
	cmd.Env = append(cmd.Env, "DISPLAY="+display)
	demo := start(t, cmd)
	eventually(t, func() bool {
		pix, _ := exec.Command("ffmpeg", "-f", "x11grab", "-i", display, "-frames:v", "1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-").Output()
		picture, alarm := 0, 0
		for i := 0; i+2 < len(pix); i += 3 {
			if pix[i] > 240 && pix[i+1] < 10 && pix[i+2] < 10 {
				picture++
			} else if [3]byte(pix[i:]) == [3]byte{0xe1, 0x1d, 0x48} {
				alarm++
			}
		}
		return picture > 30_000 && alarm > 200
	}, demo.log.String)
	demo.stop(t)
}
