package bpe

import (
	"iter"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A word is an English contraction, a run of letters, one digit, or a run of anything else but white space.
// Go's \s is ASCII only, so Unicode's white space is spelled out.
var wordPattern = regexp.MustCompile(`'(?:s|t|re|ve|m|ll|d)|\pL+|\pN|[^\t-\r\x{85}\pZ\pL\pN]+`)

// words yields the words of text, composed and in lower case.
func words(text string) iter.Seq[string] {
	// İ is the one letter whose lower case is two code points, and strings.ToLower drops the second.
	text = strings.ToLower(strings.ReplaceAll(norm.NFC.String(text), "İ", "i\u0307"))
	return func(yield func(string) bool) {
		for rest := text; ; {
			at := wordPattern.FindStringIndex(rest)
			if at == nil || !yield(rest[at[0]:at[1]]) {
				return
			}
			rest = rest[at[1]:]
		}
	}
}

// A letter is a byte with the character that stands for it in merges.txt.
type letter struct {
	value    byte
	spelling rune
}

// alphabet lists the bytes in the order of their tokens. Those that are visible in Latin-1 come first and
// stand for themselves; the others borrow the code points from 256 up.
func alphabet() []letter {
	var visible, hidden []letter
	for b := range rune(256) {
		if b > ' ' && b < 0x7f || b > 0xa0 && b != 0xad {
			visible = append(visible, letter{byte(b), b})
		} else {
			hidden = append(hidden, letter{byte(b), rune(256 + len(hidden))})
		}
	}
	return append(visible, hidden...)
}
