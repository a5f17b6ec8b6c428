package xclip

import (
	"fmt"
	"path/filepath"
	"slices"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/xclip/bpe"
)

const (
	vocabulary    = 49408
	contextLength = 77
	// textBatch is the number of phrases encoded together, which bounds memory.
	textBatch = 48
)

// textEncoder is CLIP's causal transformer, read at the end token.
type textEncoder struct {
	layers     [layers]nn.Block
	norm       *nn.Norm
	projection nn.Linear
}

// Embed returns a vector for each phrase. It makes 150 MB of float32 weights on the backend and
// keeps none, so give it a backend that is then dropped.
func Embed(dir string, b nn.Backend, phrases []string) ([][]float32, error) {
	if len(phrases) == 0 {
		return nil, nil
	}
	tokenizer, err := bpe.Load(filepath.Join(dir, mergesFile))
	if err != nil {
		return nil, err
	}
	var e textEncoder
	tokens := make([][][]float32, len(phrases))
	err = nn.Load(filepath.Join(dir, weightsFile), b, func(root nn.Weights) {
		w := root.In(nn.Float32).At("text_model")
		for i := range e.layers {
			e.layers[i] = blocks.LoadBlock(w.At(fmt.Sprint("encoder.layers.", i)), width)
		}
		e.norm = w.Norm("final_layer_norm", width, epsilon)
		e.projection = root.In(nn.Float32).Linear([]int{width, width}, "text_projection")

		positions := w.Values("embeddings.position_embedding.weight", contextLength, width)
		for i, phrase := range phrases {
			for place, id := range tokenizer.Encode(phrase) {
				token := w.Part("embeddings.token_embedding.weight", id*width, width, vocabulary, width)
				kernel.Active().AddScaled(token, positions[place*width:][:width], 1)
				tokens[i] = append(tokens[i], token)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	var vectors [][]float32
	for batch := range slices.Chunk(tokens, textBatch) {
		vectors = append(vectors, e.forward(b, batch)...)
	}
	return vectors, nil
}

func (e *textEncoder) forward(b nn.Backend, phrases [][][]float32) (vectors [][]float32) {
	p := b.Begin()
	defer p.End()
	var tokens [][]float32
	var spans []nn.Span
	var ends nn.Mix
	for _, phrase := range phrases {
		spans, tokens = append(spans, nn.Sequence(len(tokens), len(phrase))), append(tokens, phrase...)
		ends.Sum(len(tokens) - 1)
	}
	x := p.Input(len(tokens), width, func(row int, dst []float32) { copy(dst, tokens[row]) })
	for _, l := range e.layers {
		x = l.Forward(p, x, spans, true)
		p.Release(x)
	}
	x = p.Linear(p.Mix(&ends, x, nil), e.projection, nn.Fused{Norm: e.norm})
	for row := range phrases {
		vectors = append(vectors, slices.Clone(p.Read(x, row)))
	}
	return vectors
}
