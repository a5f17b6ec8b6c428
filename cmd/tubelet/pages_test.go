package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"tubelet/internal/testcam"
	"tubelet/video"
)

func TestTheDemoScoresTypedWordsOnTheBrowsersCamera(t *testing.T) {
	t.Parallel()
	video, scratch := filepath.Join(t.TempDir(), "camera.y4m"), t.TempDir()
	must(t, testcam.Make(video, "-f lavfi -i color=red:s=320x240:r=10:d=1 -pix_fmt yuv420p"))
	cmd := command(t, "demo", "--browser", "--no-open")
	cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
	demo := start(t, cmd)
	page := browse(t, demo.console(), chromedp.Flag("use-fake-device-for-media-stream", true), chromedp.Flag("use-fake-ui-for-media-stream", true),
		chromedp.Flag("use-file-for-fake-video-capture", video))
	page.await(`$(".frame img").naturalWidth > 0 && $$(".score output").filter(o => o.value.endsWith("%")).length == 3`)

	const markup = `<img src=x onerror="document.title='run'">`
	page.do(chromedp.SendKeys(chromedp.CSS("#words"), markup+"\r"))
	page.await(`$$(".score").length == 4`)
	page.do(chromedp.SendKeys(chromedp.CSS("#words"), red+"\r"))
	page.await(fmt.Sprintf(`$$(".labels .open").some(l => l.textContent.startsWith(%q))`, red))
	page.click("#patches")
	page.await(`!$(".frame canvas").hidden`)
	if page.fits("demo"); page.value(`$$(".score span")[3].textContent + document.title`) != markup+"Tubelet" {
		t.Error("a name did not stay text")
	}
	videos, _ := filepath.Glob(filepath.Join(scratch, "*", "evidence", "*"))
	demo.stop(t)
	if left, _ := os.ReadDir(scratch); len(videos)+len(left) > 0 {
		t.Errorf("it kept %v, and left %v", videos, left)
	}
}

// The test plays the person: a bar that sways while the page asks for the action.
func TestThreeRecordingsTeachAnActionOnTheSpot(t *testing.T) {
	t.Parallel()
	demo := start(t, command(t, "demo", "--browser", "--no-open", "--action", "zork"))
	var acting atomic.Bool
	go func() {
		for n, tick := 0, time.Tick(125*time.Millisecond); t.Context().Err() == nil; n++ {
			f := video.Frame{Width: 224, Height: 224, Pix: bytes.Repeat([]byte{90, 110, 100}, 224*224)}
			for y := 20; y < 200; y++ {
				if acting.Load() {
					copy(f.Pix[3*(224*y+20+25*(n%6)):], bytes.Repeat([]byte{250, 220, 0}, 50))
				} else if y < 40 {
					copy(f.Pix[3*(224*y+n%200):], make([]byte, 60))
				}
			}
			if response, err := http.Post(demo.console()+"/api/cameras/demo/picture", "image/jpeg", bytes.NewReader(f.JPEG(90))); err == nil {
				_ = response.Body.Close()
			}
			<-tick
		}
	}()
	page := browse(t, demo.console())
	page.await(`$(".score output").value.endsWith("%")`)
	page.click(".record")
	page.await(`$(".prompt").textContent.includes("Show")`)
	acting.Store(true)
	page.await(`$(".prompt").textContent.includes("Move about")`)
	acting.Store(false)
	page.await(`document.body.innerText.includes("is now taught") && $(".score span").textContent.includes("taught") && !$(".labels .open")`)
	acting.Store(true)
	page.await(`$(".labels .open")`)
}

func TestTheConsolePlaysMarksTeachesAndDraws(t *testing.T) {
	t.Parallel()
	text := "# The site.\ncameras:\n"
	for name, colour := range map[string]string{"true1": "red", "true2": "0xee0000", "false1": "0xa00000", "false2": "0x980000"} {
		video := filepath.Join(t.TempDir(), "video.mp4")
		must(t, testcam.Make(video, "-f lavfi -i color=gray:s=320x180:r=8:d=300,drawbox=c="+colour+":t=fill:enable='between(t,3,6)' -pix_fmt yuv420p -g 8 -bf 0 -preset ultrafast"))
		text += fmt.Sprintf("  %s:  # Mind the step.\n    url: %q\n    loop: true\n", name, video)
	}
	config := write(t, "site.yaml", text+"actions:\n  red: {describe: "+red+", threshold: 0.2}\nnats: {listen: '127.0.0.1:0'}\n")
	page := browse(t, "about:blank", chromedp.Flag("force-dark-mode", true)) // first, or the alarms may be over before it opens
	page.do(chromedp.Navigate(startLive(t, "--config", config).console()))
	page.await(`$$(".tile .state.online").length == 4 && $(".tile img").naturalWidth > 0 && $(".tile.alarm")`)
	page.fits("cameras")

	page.click("[data-page=events]")
	page.await(`$$(".event-row [value=right]:enabled").length == 4`)
	page.click(".thumb")
	page.await(`$("video").currentTime > 0`)
	page.click("dialog button")
	page.value(`$$(".event-row").forEach(row => row.querySelector(row.innerText.includes("true") ? "[value=right]" : "[value=wrong]").click())`)
	page.await(`$$("[aria-pressed=true]").length == 4 && document.body.innerText.includes("2 examples of none, 2 examples of red")`)
	page.click("#teach")
	page.await(`document.body.innerText.includes("“red” is now taught. Before, it found 2 of 2, with 2 false alarms")`)
	page.fits("events")
	page.do(chromedp.SendKeys(chromedp.CSS(".filters select"), "true1"))
	page.await(`$$(".event-row").length == 1`)

	page.value(`location.hash = "#/cameras/true1"`)
	page.await(`$(".frame img").naturalWidth > 0`)
	page.click("#zone")
	page.drag("#areas", [4]float64{0.2, 0.25, 0.6, 0.75})
	page.fits("camera")
	page.click("#save")
	page.await(`document.body.innerText.includes("Saved in the configuration")`)
	saved, err := os.ReadFile(config)
	must(t, err)
	for want, n := range map[string]int{"zone 1: {area: [0.2, 0.25, 0.6, 0.75]}": 1, "# Mind the step.": 4, "# The site.": 1, "taught: ": 1, "describe": 0} {
		if strings.Count(string(saved), want) != n {
			t.Errorf("%q is not %d times in\n%s", want, n, saved)
		}
	}
}
