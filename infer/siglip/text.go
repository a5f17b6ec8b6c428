package siglip

import (
	"path/filepath"
	"slices"
	"strings"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/siglip/unigram"
)

const (
	vocabulary = 32000
	// contextLength is what every phrase is padded to, since it is read at the last place.
	contextLength = 64
	// endToken ends a phrase, and pads it.
	endToken = 1
	// textBatch is the number of phrases encoded together, which bounds memory.
	textBatch = 8

	punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

// tokenize gives the ids of a phrase in lower case and without ASCII punctuation, as the model was trained.
func tokenize(pieces *unigram.Model, phrase string) []int {
	plain := strings.Map(func(r rune) rune {
		if strings.ContainsRune(punctuation, r) {
			return -1
		}
		return r
	}, strings.ToLower(phrase))
	ids := pieces.Encode(plain)
	ids = ids[:min(len(ids), contextLength-1)]
	return append(ids, slices.Repeat([]int{endToken}, contextLength-len(ids))...)
}

// EmbedText returns a vector for each phrase, at length one. It makes the text tower's weights on the backend, 340 MB
// in float32, and keeps none, so give it a backend that is then dropped.
func EmbedText(dir string, b nn.Backend, precision nn.Precision, phrases []string) ([][]float32, error) {
	pieces, err := unigram.Load(filepath.Join(dir, piecesFile))
	if err != nil {
		return nil, err
	}
	var tower textTower
	var tokens [][]float32
	err = nn.Load(filepath.Join(dir, weightsFile), b, func(root nn.Weights) {
		w := root.In(precision).At("text_model")
		tower = textTower{loadEncoder(w), w.Norm("final_layer_norm", width, epsilon), w.Linear([]int{width, width}, "head")}
		positions := w.Values("embeddings.position_embedding.weight", contextLength, width)
		for _, phrase := range phrases {
			for place, id := range tokenize(pieces, phrase) {
				token := w.Part("embeddings.token_embedding.weight", id*width, width, vocabulary, width)
				kernel.Active().AddScaled(token, positions[place*width:][:width], 1)
				tokens = append(tokens, token)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	var vectors [][]float32
	for batch := range slices.Chunk(tokens, textBatch*contextLength) {
		vectors = append(vectors, tower.forward(b, batch)...)
	}
	return vectors, nil
}

type textTower struct {
	encoder encoder
	norm    *nn.Norm
	head    nn.Linear
}

func (t *textTower) forward(b nn.Backend, tokens [][]float32) (vectors [][]float32) {
	p := b.Begin()
	defer p.End()
	x := p.Input(len(tokens), width, func(row int, dst []float32) { copy(dst, tokens[row]) })
	x = t.encoder.forward(p, x, contextLength)
	var lastPlaces nn.Mix
	for end := contextLength; end <= len(tokens); end += contextLength {
		lastPlaces.Sum(end - 1)
	}
	x = p.Linear(p.Mix(&lastPlaces, x, nil), t.head, nn.Fused{Norm: t.norm})
	for row := range lastPlaces.Rows() {
		vectors = append(vectors, kernel.Normalize(p.Read(x, row)))
	}
	return vectors
}
