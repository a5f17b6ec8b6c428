package unigram

import (
	"errors"
	"fmt"
	"math"
	"os"

	"google.golang.org/protobuf/encoding/protowire"
)

// The fields of SentencePiece's ModelProto that are read, and the types of piece.
const (
	modelPieces = 1

	pieceText, pieceScore, pieceType = 1, 2, 3

	normal, oneByte = 1, 6
)

// Load reads a file such as spiece.model.
func Load(path string) (*Model, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m := &Model{pieces: map[string]piece{}, unknown: piece{id: noPiece}}
	count := 0
	err = eachField(data, func(number protowire.Number, value []byte) error {
		if number != modelPieces {
			return nil
		}
		message, _ := protowire.ConsumeBytes(value)
		count++
		return m.add(count-1, message)
	})
	if err != nil || len(m.pieces) == 0 {
		return nil, fmt.Errorf("%s is not a whole SentencePiece model", path)
	}
	return m, nil
}

func (m *Model) add(id int, message []byte) error {
	var text string
	var bits uint32
	kind := uint64(normal)
	err := eachField(message, func(number protowire.Number, value []byte) error {
		switch number {
		case pieceText:
			text, _ = protowire.ConsumeString(value)
		case pieceScore:
			bits, _ = protowire.ConsumeFixed32(value)
		case pieceType:
			kind, _ = protowire.ConsumeVarint(value)
		}
		return nil
	})
	score := float64(math.Float32frombits(bits))
	switch kind {
	case oneByte:
		var b byte
		_, misspelled := fmt.Sscanf(text, "<0x%02X>", &b)
		m.bytes[b] = id
		err = errors.Join(err, misspelled)
	case normal:
		m.pieces[text] = piece{id, score}
		m.longest = max(m.longest, len(text))
		m.unknown.score = min(m.unknown.score, score-unknownPenalty)
	}
	return err
}

// eachField gives the fields of a protocol buffer's message to use, with their values still encoded.
func eachField(message []byte, use func(protowire.Number, []byte) error) error {
	for len(message) > 0 {
		number, _, size := protowire.ConsumeField(message)
		if size < 0 {
			return protowire.ParseError(size)
		}
		_, _, tagSize := protowire.ConsumeTag(message)
		if err := use(number, message[tagSize:size]); err != nil {
			return err
		}
		message = message[size:]
	}
	return nil
}
