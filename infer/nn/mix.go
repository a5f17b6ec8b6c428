package nn

// Mix describes a tensor whose rows are weighted sums of another's: gathering, pooling and adding
// are all mixes. The zero value has no rows.
type Mix struct {
	// Across, if set, lays so many rows side by side in each row of the result, which is what a
	// convolution multiplies by its weights.
	Across int
	// Gains is one row of learned factors, for Gained.
	Gains Tensor

	terms []term
	ends  []int
}

type term struct {
	row    int
	weight float32
	gain   int32
}

const noGain = -1

// Sum adds a row that is the sum of the given ones. Given one, it is a copy; given none, zeros.
func (m *Mix) Sum(rows ...int) {
	for _, r := range rows {
		m.Term(r, 1)
	}
	m.Close()
}

// Term adds weight times a row to the row that is being built.
func (m *Mix) Term(row int, weight float32) { m.terms = append(m.terms, term{row, weight, noGain}) }

// Gained is Term with the weight multiplied by one of the Gains, if there are any.
func (m *Mix) Gained(row int, weight float32, gain int) {
	if m.Term(row, weight); m.Gains != nil {
		m.terms[len(m.terms)-1].gain = int32(gain)
	}
}

// Close ends the row that is being built.
func (m *Mix) Close() { m.ends = append(m.ends, len(m.terms)) }

// Rows is the number of rows so far.
func (m *Mix) Rows() int { return len(m.ends) }

// Reset removes all rows and keeps the memory.
func (m *Mix) Reset() { m.terms, m.ends = m.terms[:0], m.ends[:0] }

func (m *Mix) row(r int) []term {
	if r == 0 {
		return m.terms[:m.ends[0]]
	}
	return m.terms[m.ends[r-1]:m.ends[r]]
}
