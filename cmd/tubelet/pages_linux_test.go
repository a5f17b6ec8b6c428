package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"tubelet/internal/bench"
)

var consoleFootage = flag.String("console", "", "a video with which to measure the console")

// processorTime is that of a process and its children, in ticks.
func processorTime(pid int) (ticks int) {
	for _, pid := range append(children(pid), pid) {
		if text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil {
			for _, field := range strings.Fields(string(text))[13:15] {
				n, _ := strconv.Atoi(field)
				ticks += n
			}
		}
	}
	return ticks
}

// It only reports, for docs/performance.md. The page comes and goes in turns, as the footage varies.
func TestMeasureTheConsole(t *testing.T) {
	if *consoleFootage == "" {
		t.Skip("no -console VIDEO")
	}
	cameras, err := bench.Footage{Video: *consoleFootage, Height: 360, FPS: 15, Codec: "h264"}.Serve(t.Context())
	must(t, err)
	defer cameras.Close()
	args := []string{"--nats", broker(t)}
	for n := range 16 {
		args = append(args, fmt.Sprintf("camera%d=%s", n, cameras.URL(n)))
	}
	cmd := startLive(t, args...)
	page := browse(t, cmd.console())
	page.do(chromedp.EmulateViewport(1400, 1200))
	page.await(`$$(".tile img").filter(i => i.naturalWidth).length == 16`)
	var ticks [2]int
	for turn := range 16 {
		page.do(chromedp.Navigate([]string{"about:blank", cmd.console()}[turn%2]))
		time.Sleep(time.Second)
		page.value(`(window.slow = [0], new PerformanceObserver(l => slow.push(...l.getEntries().map(e => e.duration))).observe({type: "longtask"}))`)
		before := processorTime(cmd.Process.Pid)
		time.Sleep(4 * time.Second)
		if ticks[turn%2] += processorTime(cmd.Process.Pid) - before; turn%2 == 1 {
			t.Log("the page's longest task over 50 ms:", page.value("Math.max(...slow)"))
		}
	}
	t.Logf("%.2f cores without the page, %.2f with it", float64(ticks[0])/3200, float64(ticks[1])/3200)
	if cmd.stop(t); max(ticks[0], ticks[1]) > 3200*runtime.NumCPU()*2/3 {
		t.Error("the machine is too busy for a cost to show; take calmer footage")
	}

	demo := start(t, command(t, "demo", "--no-open", *consoleFootage))
	page.do(chromedp.Navigate(demo.console()))
	page.await(`$(".score output").value.endsWith("%")`)
	for i := range 5 {
		page.do(chromedp.SendKeys(chromedp.CSS("#words"), fmt.Sprint("jumping ", time.Now().UnixMilli()%1000, " times ", i)))
		began := time.Now()
		page.do(chromedp.SendKeys(chromedp.CSS("#words"), "\r"))
		page.await(fmt.Sprintf(`$$(".score output")[%d].value.endsWith("%%")`, 3+i))
		t.Log("new words are scored after", time.Since(began).Round(10*time.Millisecond))
	}
}
