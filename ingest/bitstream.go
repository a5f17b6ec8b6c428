package ingest

import (
	"bytes"
	"image/jpeg"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/bits"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
)

type pictureKind int

const (
	noPicture     pictureKind = iota
	keyPicture                // decoding can start here
	deltaPicture              // needs the pictures before it
	orphanPicture             // lacks its first slice, its parameter sets or the picture before it
)

// role is what a NAL unit is for. The first three index bitstream.sets.
type role int

const (
	roleVPS role = iota
	roleSPS
	rolePPS
	roleKeySlice
	roleSlice
	roleRecovery // an H.264 recovery point, which stands for a keyframe in open GOPs and intra refresh
	roleDelimiter
	roleOther
)

// maxLoose bounds the units that are kept from packets that hold no picture.
const maxLoose = 32

// bitstream follows a stream's headers, to tell which pictures can be decoded.
type bitstream struct {
	codec    Codec
	sets     [3][][]byte
	sps      *h264.SPS // nil unless it is H.264 and was understood
	loose    [][]byte
	frameNum uint64 // of the last H.264 reference picture
}

func (b *bitstream) role(unit []byte) role {
	if b.codec == H265 && len(unit) > 2 {
		switch t := h265.NALUType(unit[0] >> 1 & 63); {
		case t >= h265.NALUType_BLA_W_LP && t <= h265.NALUType_CRA_NUT:
			return roleKeySlice
		case t < h265.NALUType_VPS_NUT:
			return roleSlice
		case t <= h265.NALUType_PPS_NUT:
			return role(t - h265.NALUType_VPS_NUT)
		case t == h265.NALUType_AUD_NUT:
			return roleDelimiter
		}
	}
	if b.codec == H264 && len(unit) > 1 {
		switch h264.NALUType(unit[0] & 31) {
		case h264.NALUTypeIDR:
			return roleKeySlice
		case h264.NALUTypeNonIDR:
			return roleSlice
		case h264.NALUTypeSPS:
			return roleSPS
		case h264.NALUTypePPS:
			return rolePPS
		case h264.NALUTypeAccessUnitDelimiter:
			return roleDelimiter
		case h264.NALUTypeSEI:
			if hasRecoveryPoint(unit[1:]) {
				return roleRecovery
			}
		}
	}
	return roleOther
}

// hasRecoveryPoint walks the short messages at the start of an SEI unit, each a type and a size.
func hasRecoveryPoint(sei []byte) bool {
	const recoveryPoint = 6
	for sei = h264.EmulationPreventionRemove(sei[:min(len(sei), 128)]); len(sei) > 2; sei = sei[min(2+int(sei[1]), len(sei)):] {
		if sei[0] == recoveryPoint {
			return true
		}
	}
	return false
}

// learn keeps the parameter sets among units, in place of the earlier ones of their kind.
func (b *bitstream) learn(units [][]byte) {
	var seen [3]bool
	for _, u := range units {
		r := b.role(u)
		if r > rolePPS {
			continue
		}
		if !seen[r] {
			seen[r], b.sets[r] = true, nil
		}
		b.sets[r] = append(b.sets[r], u)
		if r == roleSPS && b.codec == H264 {
			if b.sps = new(h264.SPS); b.sps.Unmarshal(u) != nil {
				b.sps = nil
			}
		}
	}
}

func (b *bitstream) params() [][]byte { return slices.Concat(b.sets[:]...) }

// inspect classifies an access unit, and puts the parameter sets in front of a keyframe.
func (b *bitstream) inspect(units [][]byte) ([][]byte, pictureKind) {
	if b.codec == MJPEG {
		return units, keyPicture
	}
	if b.loose != nil {
		units, b.loose = append(b.loose, units...), nil
	}
	var slice []byte
	var key, sets bool
	for _, u := range units {
		r := b.role(u)
		key, sets = key || r == roleKeySlice || r == roleRecovery, sets || r <= rolePPS
		if slice == nil && (r == roleKeySlice || r == roleSlice) {
			slice = u
		}
	}
	if slice == nil {
		// Some cameras send headers as if they were a picture of their own.
		b.loose = units[max(0, len(units)-maxLoose):]
		return nil, noPicture
	}
	if sets {
		b.learn(units)
	}
	switch follows := b.follows(slice); {
	case !b.opens(slice), b.sets[roleSPS] == nil, b.sets[rolePPS] == nil, !key && !follows:
		return nil, orphanPicture
	case !key:
		return units, deltaPicture
	}
	return append(b.params(), slices.DeleteFunc(units, func(u []byte) bool {
		return b.role(u) <= rolePPS || b.role(u) == roleDelimiter
	})...), keyPicture
}

// opens reports whether a slice is its picture's first: in both codecs, the header's first bit.
func (b *bitstream) opens(slice []byte) bool {
	if b.codec == H265 {
		return slice[2]&0x80 != 0
	}
	return slice[1]&0x80 != 0
}

// follows reports false if an H.264 slice's frame_num shows that a reference picture is missing
// (section 7.4.3). FFmpeg smears over such a gap without a word.
func (b *bitstream) follows(slice []byte) bool {
	if b.sps == nil || b.sps.GapsInFrameNumValueAllowedFlag || b.sps.SeparateColourPlaneFlag || b.sps.Log2MaxFrameNumMinus4 > 12 {
		return true
	}
	header, pos := slice[1:], 0
	for range 3 { // first_mb_in_slice, slice_type, pic_parameter_set_id
		if _, err := bits.ReadGolombUnsigned(header, &pos); err != nil {
			return false
		}
	}
	width := int(b.sps.Log2MaxFrameNumMinus4) + 4
	n, err := bits.ReadBits(header, &pos, width)
	step := (n - b.frameNum) & (1<<width - 1)
	if reference := slice[0]&0x60 != 0; reference {
		b.frameNum = n
	}
	return err == nil && step <= 1
}

// size returns a keyframe's size in pixels, or zeros.
func (b *bitstream) size(key [][]byte) (width, height int) {
	switch {
	case b.sps != nil:
		return b.sps.Width(), b.sps.Height()
	case b.codec == H265:
		if sps := new(h265.SPS); sps.Unmarshal(b.sets[roleSPS][0]) == nil {
			return sps.Width(), sps.Height()
		}
	case b.codec == MJPEG:
		c, _ := jpeg.DecodeConfig(bytes.NewReader(key[0]))
		return c.Width, c.Height
	}
	return 0, 0
}
