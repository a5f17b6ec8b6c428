// Package bpe is CLIP's tokenizer: byte-pair encoding of lower-cased words.
package bpe

import (
	"fmt"
	"math"
	"os"
	"strings"
)

const (
	// Start and End are the tokens that enclose every text.
	Start = 49406
	End   = 49407

	// MaxTokens is the length of the text encoder's position table.
	MaxTokens = 77

	// The vocabulary is the 256 bytes, the same bytes at the end of a word, one token for each merge in
	// order of rank, and then Start and End.
	wordEnd    = 256
	firstMerge = 512

	// maxWord bounds the quadratic cost of merging, in bytes. It is far more than MaxTokens can spell.
	maxWord = 8192
)

type pair struct{ left, right int32 }

// Tokenizer turns text into token ids. It is safe for concurrent use.
type Tokenizer struct {
	bytes  [256]int32     // the token of each byte inside a word
	merges map[pair]int32 // the token that replaces a pair; the lowest is merged first
}

// Load reads CLIP's merges.txt, from which the whole vocabulary follows.
func Load(mergesPath string) (*Tokenizer, error) {
	data, err := os.ReadFile(mergesPath)
	if err != nil {
		return nil, fmt.Errorf("cannot read the tokenizer: %w", err)
	}
	t := &Tokenizer{merges: make(map[pair]int32, Start-firstMerge)}
	ids := make(map[string]int32, Start)
	for id, letter := range alphabet() {
		t.bytes[letter.value] = int32(id)
		ids[string(letter.spelling)] = int32(id)
		ids[string(letter.spelling)+"</w>"] = int32(id + wordEnd)
	}

	_, rules, _ := strings.Cut(string(data), "\n") // the first line is a version comment
	next := int32(firstMerge)
	for line := range strings.Lines(rules) {
		a, b, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		left, knownLeft := ids[a]
		right, knownRight := ids[b]
		if !knownLeft || !knownRight {
			return nil, fmt.Errorf("%s:%d: not one of CLIP's merges; download the file again", mergesPath, next-firstMerge+2)
		}
		t.merges[pair{left, right}] = next
		ids[a+b] = next
		next++
	}
	if next != Start {
		return nil, fmt.Errorf("%s: has %d merges where CLIP has %d; download the file again", mergesPath, next-firstMerge, Start-firstMerge)
	}
	return t, nil
}

// Encode returns Start, the tokens of text and End, dropping the tokens that do not fit in MaxTokens.
// Text that spells a special token is encoded like any other.
func (t *Tokenizer) Encode(text string) []int {
	ids := []int{Start}
	for word := range words(text) {
		for _, id := range t.merge(word[:min(len(word), maxWord)]) {
			ids = append(ids, int(id))
		}
		if len(ids) >= MaxTokens-1 {
			ids = ids[:MaxTokens-1]
			break
		}
	}
	return append(ids, End)
}

// merge joins the bytes of a word, best pair first, until no rule applies.
func (t *Tokenizer) merge(word string) []int32 {
	ids := make([]int32, len(word))
	for i := range ids {
		ids[i] = t.bytes[word[i]]
	}
	ids[len(ids)-1] += wordEnd

	for {
		best, merged := pair{}, int32(math.MaxInt32)
		for i := 1; i < len(ids); i++ {
			p := pair{ids[i-1], ids[i]}
			if id, ok := t.merges[p]; ok && id < merged {
				best, merged = p, id
			}
		}
		if merged == math.MaxInt32 {
			return ids
		}
		shorter := ids[:0]
		for _, id := range ids {
			if last := len(shorter) - 1; last >= 0 && best == (pair{shorter[last], id}) {
				shorter[last] = merged
			} else {
				shorter = append(shorter, id)
			}
		}
		ids = shorter
	}
}
