package models

import (
	"slices"
	"sync"

	"tubelet/infer"
	"tubelet/infer/kernel"
)

// noLabel is the label of a phrase that is not in the background.
const noLabel = -1

// phrase is some words as X-CLIP's text encoder has them.
type phrase struct {
	label        int
	vector, unit []float32 // the second at length one
	rivals       []int     // the labels of the idle scenes that it must beat
}

// logit is 100 times the cosine of the phrase and a clip.
func (p *phrase) logit(r infer.Reading) float32 {
	if p.label != noLabel {
		return r.Logits[p.label]
	}
	return 100 * kernel.Active().Dot(r.Vector, p.unit)
}

func units(phrases []*phrase) (vectors [][]float32) {
	for _, p := range phrases {
		vectors = append(vectors, p.unit)
	}
	return vectors
}

// lexicon encodes each phrase once.
type lexicon struct {
	embed      func(texts []string) ([][]float32, error)
	background [][]float32

	mu    sync.Mutex
	known map[string]*phrase
}

func newLexicon(embed func([]string) ([][]float32, error)) (*lexicon, error) {
	l := &lexicon{embed: embed, known: map[string]*phrase{}}
	phrases, err := l.lookUp(background())
	for label, p := range phrases {
		p.label = label
		l.background = append(l.background, p.vector)
	}
	return l, err
}

func (l *lexicon) Embed(texts []string) error {
	_, err := l.lookUp(texts)
	return err
}

func (l *lexicon) lookUp(texts []string) ([]*phrase, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	unknown := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return l.known[text] != nil })
	if len(unknown) > 0 {
		vectors, err := l.embed(unknown)
		if err != nil {
			return nil, loadError(err)
		}
		for i, text := range unknown {
			l.known[text] = &phrase{label: noLabel, vector: vectors[i], unit: kernel.Normalize(vectors[i]), rivals: rivals(text)}
		}
	}
	phrases := make([]*phrase, len(texts))
	for i, text := range texts {
		phrases[i] = l.known[text]
	}
	return phrases, nil
}
