package event

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxSlug, in bytes, keeps a subject well inside the 4096-byte protocol line
// past which a NATS server drops the connection.
const maxSlug = 512

// Slug returns name as one token of a subject: lower case, with each run of
// anything but letters of any script, digits and "_" turned into "-", trimmed,
// and cut at 512 bytes. Callers refuse a name whose slug is empty, and two
// names with the same slug.
func Slug(name string) string {
	var slug []byte
	inWord := false
	// NFC, because macOS writes the accents of a file name as separate marks.
	for _, r := range norm.NFC.String(strings.ToLower(norm.NFC.String(name))) {
		// Many scripts write their vowels as marks, which belong to the word.
		keep := r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || inWord && unicode.IsMark(r)
		if keep {
			longer := slug
			if !inWord && len(slug) > 0 {
				longer = append(longer, '-')
			}
			longer = utf8.AppendRune(longer, r)
			if len(longer) > maxSlug {
				break
			}
			slug = longer
		}
		inWord = keep
	}
	return string(slug)
}
