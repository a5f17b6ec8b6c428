package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the console")

// tab is a page in headless Chromium, which can reach nothing but loopback.
type tab struct {
	*testing.T
	ctx context.Context
}

func browse(t *testing.T, address string, options ...chromedp.ExecAllocatorOption) tab {
	options = append(options, chromedp.NoSandbox, chromedp.WindowSize(1280, 800), chromedp.StartTimeout(time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:], options...)...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	page := tab{t, ctx}
	page.do(chromedp.Navigate(address))
	return page
}

func (t tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	must(t.T, chromedp.Do(t.ctx, steps...))
}

// value evaluates an expression, in which $ and $$ find elements.
func (t tab) value(expression string) string {
	got, _ := chromedp.Run(t.ctx, chromedp.Evaluate[string](
		"{const $ = s => document.querySelector(s), $$ = s => [...document.querySelectorAll(s)]; String("+expression+")}"))
	return got
}

func (t tab) await(condition string) {
	t.Helper()
	eventually(t.T, func() bool { return t.value("!!("+condition+")") == "true" }, func() string { return condition + " in: " + t.value("document.body.innerText") })
}

func (t tab) click(selector string) {
	t.Helper()
	t.await("$(" + strconv.Quote(selector) + ").offsetParent")
	t.do(chromedp.Click(chromedp.CSS(selector)))
}

// drag goes from one place in an element to another, each as shares of its size.
func (t tab) drag(selector string, box [4]float64) {
	var x, y, width, height float64
	_, err := fmt.Sscan(t.value(fmt.Sprintf("(r => [r.x, r.y, r.width, r.height].join(' '))($(%q).getBoundingClientRect())", selector)), &x, &y, &width, &height)
	must(t.T, err)
	t.do(chromedp.MouseEvent("mousePressed", x+box[0]*width, y+box[1]*height, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent("mouseMoved", x+box[2]*width, y+box[3]*height, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", x+box[2]*width, y+box[3]*height, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// fits checks the page at the width of a phone and of a desktop.
func (t tab) fits(name string) {
	t.Helper()
	for _, size := range [][2]int64{{360, 780}, {1280, 800}} {
		t.do(chromedp.EmulateViewport(size[0], size[1]))
		if *screenshots != "" {
			time.Sleep(time.Second)
			picture, err := chromedp.Run(t.ctx, chromedp.CaptureScreenshot())
			must(t.T, err)
			must(t.T, os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d.png", name, size[0])), picture, 0o644))
		}
		if t.value("document.documentElement.scrollWidth <= innerWidth") != "true" {
			t.Errorf("%s is wider than %d pixels", name, size[0])
		}
	}
}
