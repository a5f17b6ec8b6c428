// Package testclip draws the clips whose logits infer/xclip/testdata/reference.py records.
package testclip

import "tubelet/video"

// Draw returns frames 224 pixels high, of a disc and a striped bar that move over a textured gradient.
func Draw(clip, width, frames int) (pictures []*video.Frame) {
	for t := range frames {
		f := &video.Frame{Width: width, Height: 224, Pix: make([]byte, 3*224*width)}
		for i := range f.Pix {
			f.Pix[i] = byte(pixel(clip, t, i/3/width, i/3%width, i%3))
		}
		pictures = append(pictures, f)
	}
	return pictures
}

func pixel(clip, t, y, x, c int) int {
	if dx, dy := x-(30+22*t), y-(60+70*clip+5*t); dx*dx+dy*dy < 900 {
		return 240 - 100*((c+clip)%3)
	}
	if d := x - (180 - 17*t); 0 <= d && d < 24 && y > 40+30*clip {
		return 20 + 60*c + 80*(y/8%2)
	}
	return (x*(c+1)+y*(3-c)+300*clip)/6%224 + ((x*y+7*t)^(x+3*y))%32
}

// Pattern returns the picture whose outputs the reference.py of SigLIP and of DETR record.
func Pattern(width, height int) *video.Frame {
	f := &video.Frame{Width: width, Height: height, Pix: make([]byte, 3*width*height)}
	for i := range f.Pix {
		y, x, c := i/3/width, i/3%width, i%3
		f.Pix[i] = byte((x*(c+1)+2*y)/3 + x*y/97 + 60*(x/40%2)*(y/56%2))
	}
	return f
}
