// Package unigram cuts text into the pieces of a SentencePiece unigram model (Kudo 2018) that falls back on bytes.
package unigram

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// space stands before each word.
	space = "▁"
	// noPiece is the id of a character that has none.
	noPiece = -1
	// unknownPenalty is how much less likely than the rarest piece a character is that has none.
	unknownPenalty = 10
)

// Model is a vocabulary with the log probability of each piece.
type Model struct {
	pieces  map[string]piece
	longest int // in bytes
	unknown piece
	bytes   [256]int // the ids that spell a character which has no piece
}

type piece struct {
	id    int
	score float64
}

// step is the best way to reach some byte of a text: its last piece, where that begins, and the score of all.
type step struct {
	id, from int
	total    float64
}

// Encode returns the likeliest pieces of a text, in its normal form NFKC.
func (m *Model) Encode(text string) []int {
	words := strings.Fields(norm.NFKC.String(text))
	if len(words) == 0 {
		return nil
	}
	text = space + strings.Join(words, space)
	best := slices.Repeat([]step{{total: math.Inf(-1)}}, len(text)+1)
	best[0].total = 0
	extend := func(from, to int, p piece) {
		if total := best[from].total + p.score; total > best[to].total {
			best[to] = step{p.id, from, total}
		}
	}
	for from, r := range text {
		for to := from + 1; to <= min(from+m.longest, len(text)); to++ {
			if p, found := m.pieces[text[from:to]]; found {
				extend(from, to, p)
			}
		}
		_, size := utf8.DecodeRuneInString(text[from:])
		if _, found := m.pieces[string(r)]; !found {
			extend(from, from+size, m.unknown)
		}
	}
	var ids []int // from the end
	for at := len(text); at > 0; at = best[at].from {
		if best[at].id != noPiece {
			ids = append(ids, best[at].id)
			continue
		}
		for _, b := range slices.Backward([]byte(text[best[at].from:at])) {
			ids = append(ids, m.bytes[b])
		}
	}
	slices.Reverse(ids)
	return ids
}
