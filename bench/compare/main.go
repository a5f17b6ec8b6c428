// Command compare measures Tubelet beside FFmpeg with OpenVINO int8, taking turns on one machine.
// bench/run sets the peer up and starts it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"tubelet/bench/footage"
	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/internal/bench"
	"tubelet/internal/config"
	"tubelet/internal/setup"
)

const measure = 15 * time.Second

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func output(name string, args ...string) string {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	return strings.TrimSpace(string(must(cmd.Output())))
}

// peer is the folder with the peer's Python environment and models.
type peer string

func (p peer) ask(verb string, args ...string) string {
	return output(string(p)+"/bin/python", append([]string{"bench/peer.py", verb, string(p)}, args...)...)
}

func (p peer) ms(verb string) float64 { return must(strconv.ParseFloat(p.ask(verb), 64)) }

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: bench/run CLIPS [VIDEO...]")
	}
	p, clips := peer(os.Args[1]), os.Args[2]
	engine := must(setup.Open(context.Background(), setup.Model(config.Default(), os.Stderr)))
	plan := must(setup.NewPlan(config.Default(), engine, nil))
	fmt.Printf("%s kernels, %d cores\n", kernel.Active(), runtime.NumCPU())
	denseClip(p, kernel.Active().String())
	for _, set := range []string{"upfall", "ucf101"} {
		modelTime(p, plan, must(footage.Index(clips, set)))
	}
	for _, video := range os.Args[3:] {
		cameras(p, video)
	}
}

// goBenchmark returns the share of peak and the median time of BenchmarkDenseClip.
func goBenchmark(level string) (peak string, ms float64) {
	said := output("go", "test", "./infer/xclip", "-run=^$", "-bench=DenseClip/"+level, "-benchtime=15x")
	found := regexp.MustCompile(`(\S+) %peak\s+(\S+) median-ms`).FindStringSubmatch(said)
	return found[1], must(strconv.ParseFloat(found[2], 64))
}

func denseClip(p peer, level string) {
	var ratios []float64
	for range 5 {
		_, ours := goBenchmark(level)
		theirs := p.ms("clip")
		ratios = append(ratios, theirs/ours)
		fmt.Printf("dense clip: %.0f ms, peer %.0f ms\n", ours, theirs)
	}
	slices.Sort(ratios)
	peak, _ := goBenchmark("avx2")
	fmt.Printf("dense clip: %.2fx the peer's speed (%.2f to %.2f); AVX2 at %s%% of its peak\n", ratios[2], ratios[0], ratios[4], peak)
}

func modelTime(p peer, plan *setup.Plan, videos []footage.Video) {
	var cost footage.Cost
	before := p.ms("clip")
	for _, v := range videos {
		scorer := plan.All.NewScorer()
		cost.Read(plan.Engine.Model, must(v.Clips(plan.Engine.Model.Input())), func(result infer.Result) { scorer.Score(result) })
	}
	theirs, once := before+p.ms("clip"), p.ms("frames") // two clips a second
	fmt.Printf("%s: %.1f ms a second of video, peer %.0f ms: %.1fx less; peer encoding each frame once %.0f ms: %.1fx less\n",
		videos[0].Set, cost.MS(), theirs, theirs/cost.MS(), once, once/cost.MS())
}

func cameras(p peer, video string) {
	tubelet := func(args ...string) string {
		said := output("go", append([]string{"run", "./cmd/tubelet", "bench", video, "--measure", measure.String()}, args...)...)
		fmt.Println(said)
		return said
	}
	ours := must(strconv.Atoi(regexp.MustCompile(`holds (\d+)`).FindStringSubmatch(tubelet())[1]))
	fmt.Println("At 80% of that load:")
	tubelet("--cameras", strconv.Itoa(max((8*ours+9)/10, 1)))

	server := must(bench.Footage{Video: video, Height: 360, FPS: 15, Codec: "h264"}.Serve(context.Background()))
	defer server.Close()
	theirs := must(bench.Search(2*runtime.NumCPU(), func(n int) (bool, error) {
		args := []string{fmt.Sprint(measure.Seconds())}
		for i := range n {
			args = append(args, server.URL(i))
		}
		return p.ask("cameras", args...) == "held", nil
	}))
	fmt.Printf("%s: %d cameras, peer %d\n", video, ours, theirs)
}
