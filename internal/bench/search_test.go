package bench

import "testing"

func TestSearchFindsTheLimitFromBelow(t *testing.T) {
	for limit := range 300 {
		got, err := Search(8, func(n int) (bool, error) { return n <= limit, nil })
		if err != nil || got > limit || 104*got < 100*limit {
			t.Errorf("a limit of %d: got %d, %v", limit, got, err)
		}
	}
}
