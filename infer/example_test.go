package infer_test

import (
	"context"
	"fmt"
	"log"
	"runtime"

	"gorgonia.org/tensor"

	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/xclip"
)

func ExampleLogits() {
	dir, err := xclip.Repo.Fetch(context.Background(), nil)
	if err != nil {
		log.Fatal(err)
	}
	cpu := func() nn.Backend { return nn.NewCPU(kernel.Best(), runtime.GOMAXPROCS(0)) }
	labels := []string{"a blue screen", "a red screen", "riding a bike"}
	vectors, err := xclip.Embed(dir, cpu(), labels)
	if err != nil {
		log.Fatal(err)
	}
	model, err := xclip.Load(dir, cpu(), xclip.MultiGranular(), xclip.Labels{Vectors: vectors})
	if err != nil {
		log.Fatal(err)
	}

	clip := tensor.New(tensor.Of(tensor.Uint8), tensor.WithShape(8, 224, 384, 3))
	for i, pixels := 0, clip.Uint8s(); i < len(pixels); i += 3 {
		pixels[i] = 255
	}
	logits, err := infer.Logits(model, clip)
	if err != nil {
		log.Fatal(err)
	}
	best, err := logits.Argmax(0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(logits.Shape(), labels[best.ScalarValue().(int)])

	_, err = infer.Logits(model, tensor.New(tensor.Of(tensor.Uint8), tensor.WithShape(8, 360, 640, 3)))
	fmt.Println(err)
	// Output:
	// (3) a red screen
	// a frame has a short side of 224 and a long one that is a multiple of 32 up to 512, not 640x360
}
