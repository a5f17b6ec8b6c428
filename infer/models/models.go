// Package models opens a model by its name. Each says what it can do, and brings the calibration
// that turns its logits into scores.
package models

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"

	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/infer/temporal"
	"tubelet/infer/xclip"
)

// The models that are downloaded on first use.
const (
	XCLIP  = "xclip"
	MViTv2 = "mvit_v2_s"
)

// Model is a model that knows some actions by name.
type Model interface {
	infer.Model
	Labels() Labels
	// LabelScorer scores some of the labels, given by their places.
	LabelScorer(labels []int) Scorer
	// Probabilities ranks all the labels, in the view of a clip that is surest of one.
	Probabilities(views []infer.Reading) []float32
	// Postures has a vector for each of temporal.Postures, which taught actions are given.
	Postures() ([][]float32, error)
}

// TextModel is a model that also takes actions in words.
type TextModel interface {
	Model
	// Embed gets some phrases ready. The other methods do so too, but one call for all is quicker.
	Embed(phrases []string) error
	// WordScorer scores some descriptions.
	WordScorer([]Description) (Scorer, error)
	// ChangeScorer scores a change from what some phrases say to what others do.
	ChangeScorer(from, to, unless []string) (func(temporal.Observation) float32, error)
	// PublishedLogits makes the model answer for some phrases as it was published, and for no others. The
	// function returns their logits, and last that of nothing happening.
	PublishedLogits(phrases []string) (func(infer.Reading) []float32, error)
}

// Labels are the actions that a model knows by name.
type Labels struct {
	Names []string
	// Exclusive says that they are the classes of one softmax, so that some class wins in every clip.
	Exclusive bool
}

// Description is an action in words.
type Description struct {
	Words string
	// Unless lists what must match worse.
	Unless []string
}

// Scorer gives each of some actions a score from 0 to 1, where 0.5 is enough for an event.
type Scorer func(infer.Reading) []float32

// Options says which model to open, and how it computes. A field left zero takes its default.
type Options struct {
	// Name is XCLIP, MViTv2, a folder with the files of the first, or a file of MgMViT. Default: XCLIP.
	Name string
	// Full turns every token saving off, and Float32 the int8 arithmetic.
	Full, Float32 bool
	// Exact is the model as it was published.
	Exact bool
	// Rank wants the best labels of every clip. Without it, work that cannot lead to an event is skipped.
	Rank bool
	// Kernels is the instruction set, for the whole process; see kernel.ParseLevel. Default: the fastest.
	Kernels string
	// Threads is the most that the model uses. Default: one for each core.
	Threads int
	// Cache is a folder for what can be computed again. Default: one in the user's cache.
	Cache string
	// Progress is where a download shows. Default: nowhere.
	Progress io.Writer
}

// cores is read before a program can raise GOMAXPROCS. It respects the limits of a container.
var cores = runtime.GOMAXPROCS(0)

// Threads is how many a model gets if it is allowed so many. 0 allows all.
func Threads(allowed int) int { return min(cmp.Or(allowed, cores), cores) }

func (o Options) backend() nn.Backend { return nn.NewCPU(kernel.Active(), Threads(o.Threads)) }

func (o Options) precision() nn.Precision {
	if o.Float32 || o.Exact {
		return nn.Float32
	}
	return nn.Int8
}

// family is one kind of model. The first that claims a name opens it.
type family struct {
	claims     func(name string) bool
	open       func(context.Context, Options) (Model, error)
	takesWords bool
}

var families = []family{
	{claims: isMgMViT, open: openMgMViT},
	{claims: func(string) bool { return true }, open: openXCLIP, takesWords: true},
}

func familyOf(name string) (f family) {
	for _, f = range families {
		if f.claims(name) {
			break
		}
	}
	return f
}

// isMgMViT is true of its checkpoint's name and of a file. X-CLIP is a folder.
func isMgMViT(name string) bool {
	info, err := os.Stat(name)
	return name == MViTv2 || name != XCLIP && err == nil && !info.IsDir()
}

// TakesWords reports, without opening it, whether a model is a TextModel.
func TakesWords(name string) bool { return familyOf(name).takesWords }

// Open gets a model ready, downloading it first if need be.
func Open(ctx context.Context, o Options) (Model, error) {
	level, err := kernel.ParseLevel(o.Kernels)
	if err != nil {
		return nil, err
	}
	kernel.Use(level)
	o.Name = cmp.Or(o.Name, XCLIP)
	return familyOf(o.Name).open(ctx, o)
}

func loadError(err error) error {
	return fmt.Errorf("cannot load the model: %w; --model takes %s, a folder with model.safetensors and merges.txt from huggingface.co/%s, "+
		"%s, its .pth file, or a file made by tubelet train", err, XCLIP, xclip.Repo.Name, MViTv2)
}
