package models

import (
	"context"
	"runtime/debug"
	"slices"

	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/infer/cachefile"
	"tubelet/infer/temporal"
	"tubelet/infer/xclip"
)

// shortlistFloor is the logit under which no Kinetics label can come near to an event.
const shortlistFloor = 23

// textModel is X-CLIP. Its own labels are the background: the Kinetics labels, then the idle scenes.
type textModel struct {
	*xclip.Model
	*lexicon
	rank bool
}

func openXCLIP(ctx context.Context, o Options) (Model, error) {
	dir := o.Name
	if dir == XCLIP {
		var err error
		dir, err = xclip.Repo.Fetch(ctx, o.Progress)
		if err != nil {
			return nil, err
		}
	}
	cache := o.Cache
	if cache == "" {
		cache = cachefile.Dir("")
	}
	lexicon, err := newLexicon(func(phrases []string) ([][]float32, error) {
		defer func() { go debug.FreeOSMemory() }() // the text encoder's weights
		return xclip.EmbedCached(dir, o.backend(), phrases, cache)
	})
	if err != nil {
		return nil, err
	}
	model, err := xclip.Load(dir, o.backend(), xclipSettings(o), xclip.Labels{Vectors: lexicon.background})
	if err != nil {
		return nil, loadError(err)
	}
	return &textModel{Model: model, lexicon: lexicon, rank: o.Rank}, nil
}

func xclipSettings(o Options) (settings xclip.Settings) {
	if o.Exact {
		return xclip.Exact()
	}
	if !o.Full {
		settings = xclip.MultiGranular()
	}
	settings.Precision = o.precision()
	return settings
}

func (*textModel) Labels() Labels { return Labels{Names: action.Kinetics()} }

// LabelScorer turns the shortlist on, which costs time and serves only the Kinetics labels. It stays on,
// as others may be using the model.
func (m *textModel) LabelScorer(labels []int) Scorer {
	shortlisted := xclip.Labels{Vectors: m.background, Classes: action.Classes, Shortlist: xclip.Shortlist}
	if !m.rank {
		shortlisted.Floor = shortlistFloor
	}
	m.Relabel(shortlisted)
	return kineticsScorer(labels)
}

func (m *textModel) Postures() ([][]float32, error) {
	postures, err := m.lookUp(temporal.Postures)
	return units(postures), err
}

func (m *textModel) PublishedLogits(texts []string) (func(infer.Reading) []float32, error) {
	phrases, err := m.lookUp(texts)
	if err != nil {
		return nil, err
	}
	vectors := slices.Clone(m.background)
	labels := make([]int, len(phrases))
	for i, p := range phrases {
		labels[i] = p.label
		if p.label == noLabel {
			labels[i] = len(vectors)
			vectors = append(vectors, p.vector)
		}
	}
	m.Relabel(xclip.Labels{Vectors: vectors, Classes: len(vectors), Shortlist: len(vectors)})
	return func(r infer.Reading) (logits []float32) {
		all := r.Refined()
		for _, label := range labels {
			logits = append(logits, all[label])
		}
		return append(logits, quiet(all))
	}, nil
}
