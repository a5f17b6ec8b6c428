// Package annotate draws a clip's labels over its video.
package annotate

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"tubelet/video"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Label is an action's score. One with an open event is drawn in colour, and its Box outlined unless that is the whole picture.
type Label struct {
	Action string
	Score  float64
	Open   bool
	Box    video.Box
}

const mostLabels = 6

var (
	shade = image.NewUniform(color.NRGBA{0, 0, 0, 0xb0})
	quiet = image.NewUniform(color.NRGBA{0x3b, 0x82, 0xf6, 0xd0})
	alarm = image.NewUniform(color.NRGBA{0xe1, 0x1d, 0x48, 0xff})
)

// Painter draws on pictures of one size.
type Painter struct {
	face font.Face
	line int
}

// NewPainter sizes its text to a picture.
func NewPainter(size image.Point) *Painter {
	p := &Painter{line: max(min(size.X, size.Y)/16, 14)}
	typeface, _ := opentype.Parse(gomedium.TTF) // it is built in
	p.face, _ = opentype.NewFace(typeface, &opentype.FaceOptions{Size: 0.68 * float64(p.line), DPI: 72})
	return p
}

// Paint draws the open events and the best scores, each as a bar with its name.
func (p *Painter) Paint(picture draw.Image, labels []Label) {
	labels = slices.SortedStableFunc(slices.Values(labels), func(a, b Label) int {
		first := map[bool]int{true: -1}
		return cmp.Or(first[a.Open]-first[b.Open], cmp.Compare(b.Score, a.Score))
	})
	size, gap := picture.Bounds().Size(), p.line/4
	for i, l := range labels[:min(len(labels), mostLabels)] {
		text, colour := fmt.Sprintf("%s  %.2f", l.Action, l.Score), quiet
		if l.Open {
			colour = alarm
		}
		row := image.Rect(0, 0, max(font.MeasureString(p.face, text).Ceil()+2*gap, 7*p.line), p.line).Add(image.Pt(gap, gap+i*(p.line+gap/2)))
		draw.Draw(picture, row, shade, image.Point{}, draw.Over)
		draw.Draw(picture, image.Rect(row.Min.X, row.Min.Y, row.Min.X+int(l.Score*float64(row.Dx())), row.Max.Y), colour, image.Point{}, draw.Over)
		(&font.Drawer{Dst: picture, Src: image.White, Face: p.face, Dot: fixed.P(row.Min.X+gap, row.Max.Y-gap-1)}).DrawString(text)

		if l.Open && l.Box.Area() > 0 && l.Box != video.Whole {
			outer := image.Rect(int(l.Box[0]*float64(size.X)), int(l.Box[1]*float64(size.Y)), int(l.Box[2]*float64(size.X)), int(l.Box[3]*float64(size.Y)))
			inner := outer.Inset(max(gap/2, 2))
			for _, side := range []image.Rectangle{
				{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)}, {outer.Min, image.Pt(inner.Min.X, outer.Max.Y)},
				{image.Pt(outer.Min.X, inner.Max.Y), outer.Max}, {image.Pt(inner.Max.X, outer.Min.Y), outer.Max},
			} {
				draw.Draw(picture, side, alarm, image.Point{}, draw.Src)
			}
		}
	}
}
