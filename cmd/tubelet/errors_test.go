package main

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFaultsGiveOneClearLine(t *testing.T) {
	t.Parallel()
	video := colours(t, 0, 1, 1)
	out, lone := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "fall", "a.mp4")
	must(t, errors.Join(os.Mkdir(filepath.Dir(lone), 0o700), os.Link(video, lone)))
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = busy.Close() })
	hub := func(handler http.HandlerFunc) []string {
		s := httptest.NewServer(handler)
		t.Cleanup(s.Close)
		return []string{"HF_ENDPOINT=" + s.URL, "HF_HUB_CACHE=" + t.TempDir()}
	}
	corrupt := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.Repeat([]byte("x"), 524657)) }

	for name, c := range map[string]struct {
		args, env []string
		code      int
		want      string
	}{
		"missing file":     {[]string{"run", "absent.mp4"}, nil, 1, "absent.mp4: no such file"},
		"empty file":       {[]string{"classify", write(t, "empty.mp4", "")}, nil, 1, "empty.mp4"},
		"text file":        {[]string{"classify", write(t, "text.mp4", "some words")}, nil, 1, "text.mp4"},
		"no FFmpeg":        {[]string{"run", video}, []string{"PATH="}, 1, "install"},
		"failed download":  {[]string{"run", video}, hub(http.NotFound), 1, "--model"},
		"corrupt download": {[]string{"run", video}, hub(corrupt), 1, "corrupt"},
		"wrong folder":     {[]string{"run", video, "--model", t.TempDir()}, nil, 1, "model.safetensors and merges.txt"},
		"busy port":        {[]string{"run", "--loop", video, "--config", write(t, "a.yaml", fmt.Sprintf("nats: {listen: %q}", busy.Addr()))}, nil, 1, "--nats"},
		"busy web port":    {[]string{"run", "--loop", video, "--nats", broker(t), "--listen", busy.Addr().String()}, nil, 1, "--listen"},
		"open web port":    {[]string{"run", "--loop", video, "--listen", "0.0.0.0:0"}, nil, 2, "web.token"},
		"no broker":        {[]string{"run", video, "--nats", freeAddress(t)}, nil, 1, "NATS"},
		"unknown key":      {[]string{"run", "--config", write(t, "b.yaml", "clip:\n  hopp: 1s")}, nil, 2, "b.yaml:2"},
		"bad flag value":   {[]string{"run", video, "--granularity", "half"}, nil, 2, "multi or full"},
		"unknown flag":     {[]string{"run", video, "--fast"}, nil, 2, "--fast"},
		"no source":        {[]string{"run"}, nil, 2, "nothing to watch"},
		"empty action":     {[]string{"classify", video, "--action", " "}, nil, 2, "--action"},
		"no lesson":        {[]string{"teach", t.TempDir(), "--out", out}, nil, 2, "no folders of videos"},
		"one video":        {[]string{"teach", filepath.Dir(filepath.Dir(lone)), "--out", out}, nil, 2, "at least two"},
		"out is a video":   {[]string{"teach", filepath.Dir(filepath.Dir(lone)), "--out", video}, nil, 2, "name a new file"},
		"bad temporal":     {[]string{"teach", filepath.Dir(filepath.Dir(lone)), "--out", out, "--temporal", "lstm"}, nil, 2, "two-stream or auto"},
		"not taught":       {[]string{"run", video, "--taught", video}, nil, 2, "tubelet teach"},
		"bad preset":       {[]string{"run", video, "--preset", "farm"}, nil, 2, "home, shop or street"},
		"exact fall":       {[]string{"classify", video, "--exact", "--action", "fall"}, nil, 2, "--exact"},
		"stream as a file": {[]string{"classify", "rtsp://user:secret@127.0.0.1:1/"}, nil, 2, "tubelet run"},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := command(t, c.args...)
			cmd.Env = append(cmd.Env, c.env...)
			o := finish(cmd)
			_, line, _ := strings.Cut(o.stderr, "tubelet: ") // after any progress
			if o.code != c.code || o.stdout != "" || !strings.Contains(line, c.want) || strings.Count(line, "\n") != 1 || strings.Contains(line, "secret") {
				t.Errorf("want exit %d and one line with %q, got %+v", c.code, c.want, o)
			}
		})
	}
}
