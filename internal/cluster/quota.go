package cluster

// share is a worker's capacity, and a number of cameras.
type share struct{ capacity, cameras int }

// lighter reports whether a has less of its capacity in use than b.
func (a share) lighter(b share) bool { return a.cameras*b.capacity < b.cameras*a.capacity }

func (a share) plusOne() share { return share{a.capacity, a.cameras + 1} }

// balance changes the workers' present numbers into those that they should have, with the fewest moves:
// free cameras go to the least loaded, and one moves only if the taker is then less loaded than the giver was.
func balance(shares []share, cameras int) {
	for i := range shares {
		shares[i].cameras = min(shares[i].cameras, shares[i].capacity)
		cameras -= shares[i].cameras
	}
	for {
		taker, giver := -1, -1
		for i, s := range shares {
			if s.cameras < s.capacity && (taker < 0 || s.plusOne().lighter(shares[taker].plusOne())) {
				taker = i
			}
			if s.cameras > 0 && (giver < 0 || !s.lighter(shares[giver])) {
				giver = i
			}
		}
		switch {
		case taker >= 0 && cameras > 0:
			cameras--
		case taker >= 0 && giver >= 0 && shares[taker].plusOne().lighter(shares[giver]):
			shares[giver].cameras--
		default:
			return
		}
		shares[taker].cameras++
	}
}
