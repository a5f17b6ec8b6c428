package main

import (
	"log"
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"tubelet/bench/footage"
)

// ridge is the probe's penalty, for vectors of length one.
const ridge = 0.03

var dot = floats.Dot

func unit(v []float64) []float64 {
	floats.Scale(1/floats.Norm(v, 2), v)
	return v
}

func byGroup(videos []footage.Video, places []int) map[string][]int {
	groups := map[string][]int{}
	for _, i := range places {
		groups[videos[i].Group] = append(groups[videos[i].Group], i)
	}
	return groups
}

// probe labels each of some videos by ridge regression on those of the other groups.
func probe(videos []footage.Video, vectors [][]float64, places []int) map[int]string {
	answers := map[int]string{}
	for group, tested := range byGroup(videos, places) {
		taught := slices.DeleteFunc(slices.Clone(places), func(i int) bool { return videos[i].Group == group })
		likeness := func(i int) (row []float64) {
			for _, j := range taught {
				row = append(row, 1+dot(vectors[i], vectors[j]))
			}
			return row
		}
		gram := mat.NewDense(len(taught), len(taught), nil)
		for r, i := range taught {
			gram.SetRow(r, likeness(i))
			gram.Set(r, r, gram.At(r, r)+ridge)
		}
		for _, i := range tested {
			var weights mat.VecDense
			if err := weights.SolveVec(gram, mat.NewVecDense(len(taught), likeness(i))); err != nil {
				log.Fatal(err)
			}
			votes := map[string]float64{}
			for r, j := range taught {
				votes[videos[j].Label] += weights.AtVec(r)
			}
			for label, vote := range votes {
				if answers[i] == "" || vote > votes[answers[i]] {
					answers[i] = label
				}
			}
		}
	}
	return answers
}

// interval returns the mean of a value for each video, and its 95% interval from resampling groups.
func interval(videos []footage.Video, values []float64) (mean, low, high float64) {
	all := make([]int, len(videos))
	for i := range all {
		all[i] = i
	}
	groups, random := byGroup(videos, all), rand.New(rand.NewPCG(1, 2))
	names, means := slices.Sorted(maps.Keys(groups)), make([]float64, 2000)
	for m := range means {
		var sum, count float64
		for range names {
			for _, i := range groups[names[random.IntN(len(names))]] {
				sum, count = sum+values[i], count+1
			}
		}
		means[m] = sum / count
	}
	slices.Sort(means)
	return floats.Sum(values) / float64(len(values)), means[len(means)/40], means[len(means)-len(means)/40]
}
