package teach

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"tubelet/internal/dataset"
)

func TestFoldsPartNeitherGroupsNorCopies(t *testing.T) {
	r, grouped := rand.New(rand.NewPCG(1, 2)), 0
	for range 200 {
		var all []*recording
		for range 4 + r.IntN(30) {
			v := &recording{Video: dataset.Video{Action: fmt.Sprint(r.IntN(2))}, content: [32]byte{byte(r.IntN(60))}}
			if r.IntN(4) > 0 {
				v.Group = fmt.Sprint(r.IntN(8))
			}
			all = append(all, v)
		}
		folds, byGroup := teacher{Lesson: Lesson{Log: io.Discard}, actions: []string{"0"}}.folds(all)
		foldOf, n := map[string]int{}, 0
		for f, fold := range folds {
			for _, v := range fold {
				n++
				for _, key := range []string{string(v.content[:]), map[bool]string{true: v.Group}[byGroup]} {
					if other, seen := foldOf[key]; seen && other != f && key != "" {
						t.Fatalf("%q is in two folds", key)
					}
					foldOf[key] = f
				}
			}
			if len(fold) == 0 {
				t.Fatal("a fold is empty")
			}
		}
		if n != len(all) {
			t.Fatalf("%d of %d are held out", n, len(all))
		}
		if byGroup {
			grouped++
		}
	}
	if grouped < 100 {
		t.Errorf("only %d trials had groups", grouped)
	}
}
