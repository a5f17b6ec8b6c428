//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tubelet/internal/config"
	"tubelet/internal/testcam"
)

// blocks returns the manual's code in some language.
func blocks(t *testing.T, language string) (all []string) {
	pages, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	for _, page := range append([]string{"../../README.md"}, pages...) {
		text, err := os.ReadFile(page)
		must(t, err)
		for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			all = append(all, m[1])
		}
		for _, m := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), m[1])); err != nil {
				t.Errorf("%s links to %s", page, m[1])
			}
		}
	}
	return all
}

func TestTheManualsConfigurationsLoad(t *testing.T) {
	for _, text := range blocks(t, "yaml") {
		text = regexp.MustCompile(`\$\{[^}]*\}`).ReplaceAllString(text, "https://secret.example")
		if strings.Contains(text, "cameras: [hall]") {
			text += "cameras: {hall: {url: a.mp4}}"
		}
		if _, err := config.Load(write(t, "site.yaml", text)); err != nil {
			t.Errorf("%v, in\n%s", err, text)
		}
	}
}

// Each command gets servers on loopback in place of the example hosts, and of the ports that a real
// Tubelet may have. One that would go on is stopped once it has begun its work.
func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	dir, tools, server := t.TempDir(), t.TempDir(), broker(t)
	video := colours(t, 0, 1, 2)
	camera, err := testcam.Start(video, testcam.Options{})
	must(t, err)
	defer camera.Close()
	for link, target := range map[string]string{
		dir + "/holiday.mp4": video, dir + "/yard": bars(t, 0, 1), dir + "/other-videos": bars(t, 2), tools + "/tubelet": os.Args[0], tools + "/xdg-open": "/bin/true",
		dir + "/site.yaml": write(t, "site.yaml", fmt.Sprintf("cameras: {hall: {url: %q}}", camera.URL(0))),
	} {
		must(t, os.Symlink(target, link))
	}
	extra := map[string]string{
		"run": "--nats " + server + " --listen 127.0.0.1:0", "check": "--nats " + server + " --listen off", "events": "--nats " + server + " --replay",
		"teach": "--variations 0", "train": "--epochs 2 --side 32", "bench": "--cameras 1 --measure 2s --height 64",
	}
	var cluster *running
	for line := range strings.Lines(strings.Join(blocks(t, "sh"), "")) {
		line, _, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "./")), " #")
		if !strings.HasPrefix(line, "tubelet ") {
			continue // scripts/try-install runs those
		}
		verb := strings.Fields(line)[1]
		live := verb == "demo" || verb == "run" && (strings.Contains(line, "rtsp://") || strings.Contains(line, "--cluster"))
		if line == "tubelet demo" {
			line += " --browser"
		}
		line = regexp.MustCompile(`rtsp://\S+`).ReplaceAllString(line, camera.URL(0))
		line = regexp.MustCompile(`nats://\S+`).ReplaceAllString(line, server) + " " + extra[verb]
		if strings.Contains(line, ".example") {
			t.Fatalf("%s names an example host", line)
		}
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "exec "+line)
		cmd.Dir, cmd.Env = dir, append(command(t).Env, "PATH="+tools+":"+os.Getenv("PATH"))
		if !live {
			if o := finish(cmd); o.code != 0 {
				t.Errorf("%s: %+v", line, o)
			}
		} else if r := start(t, cmd); strings.Contains(line, "--cluster") {
			cluster = r
		} else {
			r.stop(t)
		}
	}
	cluster.stop(t)
}

func TestBashCompletesCommandsFlagsAndChoices(t *testing.T) {
	script := finish(command(t, "completion", "bash")).stdout
	for words, want := range map[string]string{"cl": "classify", "run --gr": "--granularity", "run a.mp4 --preset s": "shop street", "run hol": ""} {
		got, err := exec.Command("bash", "-c", script+"COMP_WORDS=(tubelet "+words+"); COMP_CWORD=$((${#COMP_WORDS[@]}-1)); _tubelet; echo ${COMPREPLY[@]}").Output()
		if err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%s: %q, %v", words, got, err)
		}
	}
}
