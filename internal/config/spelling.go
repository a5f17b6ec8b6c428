package config

import "strings"

// closest returns the candidate of which word is most likely a misspelling, if any.
func closest(word string, candidates []string) (string, bool) {
	best, least := "", min(3, max(1, len(word)/3))+1
	for _, candidate := range candidates {
		if d := edits([]rune(strings.ToLower(word)), []rune(strings.ToLower(candidate))); d < least {
			best, least = candidate, d
		}
	}
	return best, best != ""
}

// edits counts the letters to add, drop, change or swap with a neighbour to turn a into b.
func edits(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(old[j], old[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
