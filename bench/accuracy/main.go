// Command accuracy compares ways of saving tokens with computing them all, on labelled videos, and
// prints a Markdown table. Usage: go run ./bench/accuracy FOLDER [VARIANT...]
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"tubelet/bench/footage"
	"tubelet/clipper"
	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/infer/granularity"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/xclip"
)

var sets = []string{"ucf101", "survfight", "utinteraction", "weizmann", "gmdcsa24"}

type variant struct {
	name     string
	size     [2]int // pixels of the short side, and the most of the long one
	settings xclip.Settings

	model    infer.Model
	cost     footage.Cost
	vectors  [][]float64 // the mean of each video's clips
	favoured []int       // each video's best Kinetics label
}

// ablation holds no token and cuts hard, so that the hybrid layer's choices show.
func ablation(h granularity.Hybrid) xclip.Settings {
	return xclip.Settings{Fine: [12]int{3: 40, 6: 26, 9: 16}, Hybrid: h}
}

var whole = [2]int{224, 512}

// random and the smaller inputs are sized to take about the default's time.
var variants = []*variant{
	{name: "full", size: whole},
	{name: "default", size: whole, settings: xclip.MultiGranular()},
	{name: "random", size: whole, settings: xclip.Settings{Fine: [12]int{0: 36, 4: 22, 8: 12}, Hybrid: granularity.Hybrid{Score: granularity.Random, Units: 4}}},
	{name: "128x224-pixels", size: [2]int{128, 224}},
	{name: "160x192-pixels", size: [2]int{160, 192}},
	{name: "160x224-pixels", size: [2]int{160, 224}},
	{name: "160-pixels", size: [2]int{160, 512}},
	{name: "cuts", size: whole, settings: ablation(granularity.Hybrid{Units: 4})},
	{name: "cuts-self-attention", size: whole, settings: ablation(granularity.Hybrid{Units: 4, Score: granularity.SelfAttention})},
	{name: "cuts-random", size: whole, settings: ablation(granularity.Hybrid{Units: 4, Score: granularity.Random, Sampling: granularity.TopK})},
	{name: "cuts-top-k", size: whole, settings: ablation(granularity.Hybrid{Units: 4, Sampling: granularity.TopK})},
	{name: "cuts-weighted", size: whole, settings: ablation(granularity.Hybrid{Units: 4, Pooling: granularity.Weighted})},
	{name: "cuts-one-unit", size: whole, settings: ablation(granularity.Hybrid{Units: 1})},
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: accuracy FOLDER [VARIANT...]")
	}
	if names := os.Args[2:]; len(names) > 0 {
		variants = slices.DeleteFunc(variants, func(v *variant) bool {
			return v.name != "full" && v.name != "default" && !slices.Contains(names, v.name)
		})
	}
	videos, dir := must(footage.Index(os.Args[1], sets...)), must(xclip.Repo.Fetch(context.Background(), os.Stderr))
	cpu := nn.NewCPU(kernel.Active(), runtime.GOMAXPROCS(0))
	labels := xclip.Labels{Vectors: must(xclip.Embed(dir, cpu, action.Kinetics())), Classes: action.Classes, Shortlist: xclip.Shortlist}
	for _, v := range variants {
		v.model = must(xclip.Load(dir, cpu, v.settings, labels))
	}
	for _, video := range videos { // variants take turns, so that a noisy machine slows all alike
		decoded := map[[2]int][]clipper.Clip{}
		for _, v := range variants {
			if in := v.model.Input(); decoded[v.size] == nil {
				in.Short, in.MaxLong = v.size[0], v.size[1]
				decoded[v.size] = must(video.Clips(in))
			}
			v.read(decoded[v.size])
		}
	}
	report(videos)
}

func (v *variant) read(clips []clipper.Clip) {
	vector, votes := make([]float64, 512), make([]float64, action.Classes)
	v.cost.Read(v.model, clips, func(result infer.Result) {
		r := result.Readings[0]
		for i, x := range r.Vector {
			vector[i] += float64(x)
		}
		var total float64
		for _, c := range r.Shortlist {
			total += math.Exp(float64(c.Logit))
		}
		for _, c := range r.Shortlist {
			votes[c.Label] += math.Exp(float64(c.Logit)) / total
		}
	})
	v.vectors, v.favoured = append(v.vectors, unit(vector)), append(v.favoured, slices.Index(votes, slices.Max(votes)))
}

func report(videos []footage.Video) {
	sets = slices.DeleteFunc(sets, func(set string) bool { return members(videos, set) == nil })
	fmt.Print("| Variant | Time |")
	for _, set := range sets {
		fmt.Printf(" %s (%d) |", set, len(members(videos, set)))
	}
	fmt.Println(" Pooled | Against full | Against default | Cosine to full |\n|" + strings.Repeat("---|", len(sets)+6))
	full := variants[0]
	for _, v := range variants {
		right, cosine := v.right(videos), make([]float64, len(videos))
		fmt.Printf("| %s | %.2f |", v.name, v.cost.MS()/full.cost.MS())
		for _, set := range sets {
			var sum float64
			for _, i := range members(videos, set) {
				sum += right[i]
			}
			fmt.Printf(" %.0f |", sum)
		}
		pooled, _, _ := interval(videos, right)
		fmt.Printf(" %.1f%% |", 100*pooled)
		for _, other := range variants[:2] {
			mean, low, high := interval(videos, floats.SubTo(make([]float64, len(right)), right, other.right(videos)))
			fmt.Printf(" %+.1f (%+.1f to %+.1f) |", 100*mean, 100*low, 100*high)
		}
		for i := range videos {
			cosine[i] = dot(v.vectors[i], full.vectors[i])
		}
		mean, low, high := interval(videos, cosine)
		fmt.Printf(" %.3f ± %.3f |\n", mean, (high-low)/2)
	}
}

func members(videos []footage.Video, set string) (places []int) {
	for i, v := range videos {
		if v.Set == set {
			places = append(places, i)
		}
	}
	return places
}

// right is 1 for each video that is answered rightly: by Kinetics label in ucf101, else by a probe.
func (v *variant) right(videos []footage.Video) []float64 {
	right, kinetics := make([]float64, len(videos)), action.Kinetics()
	for _, set := range sets {
		places := members(videos, set)
		var answers map[int]string
		if set != "ucf101" {
			answers = probe(videos, v.vectors, places)
		}
		for _, i := range places {
			if answers[i] == videos[i].Label || slices.Contains(footage.UCF[videos[i].Label], kinetics[v.favoured[i]]) {
				right[i] = 1
			}
		}
	}
	return right
}
