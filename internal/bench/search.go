package bench

// Search returns the most cameras that hold, to within 4%, doubling from start and then halving
// the gap.
func Search(start int, holds func(cameras int) (bool, error)) (int, error) {
	held, failed := 0, 0
	for n := start; ; {
		ok, err := holds(n)
		if err != nil {
			return 0, err
		}
		if ok {
			held = n
		} else {
			failed = n
		}
		switch {
		case failed == 0:
			n *= 2
		case failed-held <= max(1, held/25):
			return held, nil
		default:
			n = (held + failed) / 2
		}
	}
}
