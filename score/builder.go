package score

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tubelet/infer/action"
	"tubelet/infer/models"
	"tubelet/infer/taught"
	"tubelet/infer/temporal"
)

// builder sorts actions into their groups.
type builder struct {
	Watchlist
	model   models.Model
	text    models.TextModel // nil if the model takes no words
	labels  models.Labels
	encoder taught.Encoder

	labelled, described group
	labelIndices        []int
	descriptions        []models.Description
	files               map[*taught.Model]*taughtGroup
}

// taughtGroup is the actions of one taught file.
type taughtGroup struct {
	group
	classes *taughtClasses
}

// add is the one place where the kinds of action are told apart.
func (b *builder) add(a action.Action) error {
	switch {
	case a.Name == "":
		return errors.New("it needs a name")
	case a.Taught != nil:
		return b.addTaught(a, Taught)
	case b.text == nil:
		return b.addClass(a)
	case len(a.From)+len(a.To) > 0:
		return b.addChange(a)
	case a.Words != "" || len(a.Unless) > 0:
		return b.addWords(a)
	case slices.Contains(b.labels.Names, a.Name):
		return b.addLabel(a, Label, slices.Index(b.labels.Names, a.Name))
	case action.Same(a.Name, action.Fall):
		return b.addFall(a)
	}
	return b.addWords(a)
}

func (b *builder) addFall(a action.Action) (err error) {
	a.Taught, err = action.FallModel()
	if err != nil {
		return err
	}
	return b.addTaught(a, BuiltIn)
}

func (b *builder) addTaught(a action.Action, kind Kind) error {
	if err := a.Taught.Fits(b.encoder); err != nil {
		return err
	}
	if a.Class < 0 || a.Class >= len(a.Taught.Actions) {
		return fmt.Errorf("its file has %d actions, and no class %d", len(a.Taught.Actions), a.Class)
	}
	file := b.files[a.Taught]
	if file == nil {
		file = &taughtGroup{classes: &taughtClasses{model: a.Taught}}
		file.scorer = file.classes
		b.files[a.Taught] = file
		b.groups = append(b.groups, &file.group)
		b.observe(a.Taught.Needs)
	}
	file.classes.classes = append(file.classes.classes, a.Class)
	a.Threshold = cmp.Or(a.Threshold, a.Taught.Actions[a.Class].Threshold)
	return b.enter(&file.group, a, kind, a.Taught.Lasting)
}

func (b *builder) addClass(a action.Action) error {
	names := b.labels.Names
	class := action.Find(names, cmp.Or(a.Words, a.Name))
	if class < 0 || len(a.To)+len(a.Unless) > 0 {
		return fmt.Errorf("this model takes no words, and has no class %q; name one of its %d, such as %q, or teach it", a.Name, len(names), names[0])
	}
	return b.addLabel(a, Class, class)
}

func (b *builder) addLabel(a action.Action, kind Kind, label int) error {
	b.labelIndices = append(b.labelIndices, label)
	if err := b.enter(&b.labelled, a, kind, false); err != nil {
		return err
	}
	b.Entries[len(b.Entries)-1].Label = label
	return nil
}

func (b *builder) addWords(a action.Action) error {
	b.descriptions = append(b.descriptions, models.Description{Words: cmp.Or(a.Words, a.Name), Unless: a.Unless})
	return b.enter(&b.described, a, Words, false)
}

func (b *builder) addChange(a action.Action) error {
	if len(a.From) == 0 || len(a.To) == 0 {
		return errors.New("from and to go together; set both")
	}
	score, err := b.text.ChangeScorer(a.From, a.To, a.Unless)
	if err != nil {
		return err
	}
	g := &group{scorer: change{score: score, words: fmt.Sprintf("%q %q %q", a.Name, a.From, a.To)}}
	b.groups = append(b.groups, g)
	b.observe(temporal.Needs{})
	return b.enter(g, a, Change, true)
}

func (b *builder) observe(needs temporal.Needs) {
	if b.needs != nil {
		needs = needs.With(*b.needs)
	}
	b.needs = &needs
}

// enter gives an action the next place. A lasting one leaves a change behind.
func (b *builder) enter(g *group, a action.Action, kind Kind, lasting bool) error {
	rule, err := ruleOf(a, lasting)
	if err != nil {
		return err
	}
	g.places = append(g.places, len(b.Entries))
	b.Entries = append(b.Entries, Entry{Name: a.Name, Kind: kind})
	b.Rules = append(b.Rules, rule)
	return nil
}

func (b *builder) finish() (*Watchlist, error) {
	if len(b.labelIndices) > 0 {
		scorer := b.model.LabelScorer(b.labelIndices)
		b.labelled.scorer = labels(scorer)
		if b.labels.Exclusive {
			b.labelled.scorer = classes{score: scorer, needMotion: !slices.Contains(b.labels.Names, action.None)}
		}
		b.groups = append(b.groups, &b.labelled)
	}
	if len(b.descriptions) > 0 {
		scorer, err := b.text.WordScorer(b.descriptions)
		if err != nil {
			return nil, err
		}
		b.described.scorer = words(scorer)
		b.groups = append(b.groups, &b.described)
	}
	return &b.Watchlist, nil
}
