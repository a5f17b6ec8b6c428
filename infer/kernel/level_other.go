//go:build !amd64 && !arm64

package kernel

// Best is the fastest level that this processor runs.
func Best() Level { return Go }

var sets = [...]set{Go: plain}

func (Level) run(t *tile, integer bool) { plainTile(t, integer) }

// Peak returns 0: only assembly can run on registers alone.
func (Level) Peak(int) int { return 0 }
