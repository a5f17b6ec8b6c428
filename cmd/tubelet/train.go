package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"tubelet/infer/kernel"
	"tubelet/infer/mgmvit"
	"tubelet/infer/models"
	"tubelet/infer/nn"
	"tubelet/internal/config"
	"tubelet/internal/dataset"
	"tubelet/internal/train"
)

type trainCommand struct {
	datasetFlags
	Out     string      `required:"" placeholder:"FILE" help:"Where to write the model, such as yard.safetensors. Run the same command to resume."`
	From    string      `placeholder:"NAME_OR_PATH" help:"Start from mvit_v2_s, a .pth file of it, or a trained model. Default: from scratch."`
	Held    string      `name:"validate" placeholder:"DIR" help:"Other videos, in the same folders, whose accuracy the learning curve shows."`
	Threads int         `placeholder:"N" help:"Default: one for each core."`
	JSON    bool        `help:"Print one JSON object a line."`
	Design  designFlags `embed:"" group:"The model"`
	Recipe  recipeFlags `embed:"" group:"The recipe"`
}

type designFlags struct {
	Size     string        `placeholder:"tiny|small|base" help:"base is the paper's. Default: what suits the videos and the cores."`
	Frames   int           `placeholder:"N" help:"Frames in a clip."`
	Length   time.Duration `placeholder:"TIME" help:"The length of a clip."`
	Side     int           `placeholder:"PIXELS" help:"The side of a frame: a multiple of 32."`
	Width    int           `placeholder:"N" help:"The width of the first stage: a multiple of 32."`
	Depths   []int         `placeholder:"N,N,N,N" help:"Blocks in each stage."`
	Pooling  string        `placeholder:"conv|max|average" help:"The pooling in attention."`
	Kernel   string        `placeholder:"3x3x3|s+1" help:"Its kernel."`
	Score    string        `placeholder:"class|self|random" help:"The significance score."`
	Sampling string        `placeholder:"cdf|top-k|off" help:"How tokens are sampled. off trains plain MViTv2."`
	Units    *int          `placeholder:"N" help:"Coarse units; 0 leaves out the hybrid layer. Default: 5."`
	Fusion   string        `placeholder:"weighted|average" help:"How tokens fuse into a unit."`
	Fuse     string        `placeholder:"rest|all" help:"Which tokens fuse."`
}

type recipeFlags struct {
	Epochs      *int     `placeholder:"N" help:"Default: 100, more for few videos, and 30 with --from."`
	Batch       *int     `placeholder:"N" help:"Clips in a step. Default: 8."`
	Rate        *float32 `placeholder:"X" help:"The highest learning rate. Default: 0.0016, 0.0007 for few videos, and 0.0001 with --from."`
	Dropout     *float32 `placeholder:"SHARE" help:"Before the classifier. Default: 0.5, and 0.1 for few videos."`
	Penalty     *float32 `placeholder:"X" help:"The weight of R in the loss; more leaves fewer tokens fine. Default: 0.01."`
	MinCrop     *float32 `placeholder:"SHARE" help:"The least of the picture in a random crop."`
	RandAugment *float32 `placeholder:"0-10" help:"The magnitude of RandAugment."`
	Mix         *float32 `placeholder:"CHANCE" help:"Of mixup or cutmix."`
	Erase       *float32 `placeholder:"CHANCE" help:"Of random erasing."`
	Motion      *bool    `negatable:"" help:"Start out blind to what stands still. Default: for under 1,000 videos."`
	NoFlip      bool     `help:"Never mirror, for actions that tell left from right."`
	Seed        uint64   `placeholder:"N"`
}

func given[T any](flag *T, otherwise T) T { return *cmp.Or(flag, &otherwise) }

func (f designFlags) apply(d mgmvit.Design) (mgmvit.Design, error) {
	d.Frames, d.Length, d.Side, d.Width = cmp.Or(f.Frames, d.Frames), cmp.Or(f.Length, d.Length), cmp.Or(f.Side, d.Side), cmp.Or(f.Width, d.Width)
	d.Pooling, d.Kernel, d.Score = cmp.Or(f.Pooling, d.Pooling), cmp.Or(f.Kernel, d.Kernel), cmp.Or(f.Score, d.Score)
	d.Sampling, d.Units, d.Fusion, d.Fuse = cmp.Or(f.Sampling, d.Sampling), given(f.Units, d.Units), cmp.Or(f.Fusion, d.Fusion), cmp.Or(f.Fuse, d.Fuse)
	if d.Learned = true; f.Depths != nil && len(f.Depths) != len(d.Depths) {
		return d, errors.New("--depths takes four numbers, such as 1,2,11,2")
	}
	copy(d.Depths[:], f.Depths)
	return d, nil
}

func (f recipeFlags) apply(r train.Recipe) train.Recipe {
	r.Epochs, r.Batch, r.Rate, r.Seed = given(f.Epochs, r.Epochs), given(f.Batch, r.Batch), given(f.Rate, r.Rate), f.Seed
	r.Dropout, r.Penalty, r.MinCrop, r.Flip = given(f.Dropout, r.Dropout), given(f.Penalty, r.Penalty), given(f.MinCrop, r.MinCrop), !f.NoFlip
	r.RandAugment, r.Mix, r.Erase = given(f.RandAugment, r.RandAugment), given(f.Mix, r.Mix), given(f.Erase, r.Erase)
	r.Motion = given(f.Motion, r.Motion)
	return r
}

func (c *trainCommand) Run(ctx context.Context) error {
	cfg, err := commonFlags{}.settings(func(cfg *config.Config) error {
		cfg.Threads, cfg.Kernels = c.Threads, cmp.Or(os.Getenv("TUBELET_KERNELS"), cfg.Kernels)
		return nil
	})
	if err != nil {
		return err
	}
	job := train.Job{Threads: models.Threads(cfg.Threads), Out: c.Out, Log: os.Stderr, Report: c.print}
	level, _ := kernel.ParseLevel(cfg.Kernels) // settings has checked it
	kernel.Use(level)
	job.CPU = nn.NewCPU(level, job.Threads)
	if job.Videos, err = c.videos(); err != nil {
		return err
	}
	if c.From != "" {
		from, err := models.ReadMgMViT(ctx, c.From, os.Stderr)
		if err != nil {
			return err
		}
		job.From = &from
	}
	if err := c.plan(&job); err != nil {
		return usageError{err}
	}
	outliveOutput()
	return job.Run(ctx)
}

func (c *trainCommand) plan(job *train.Job) (err error) {
	if c.Held != "" {
		if job.Validation, err = dataset.Read(c.Held, ""); err != nil {
			return err
		}
	}
	if job.From != nil && c.Design.Size == "" {
		job.Design = job.From.Design
	} else if job.Design, err = train.Sized(c.Design.Size, len(job.Videos), job.Threads); err != nil {
		return err
	}
	job.Design, err = c.Design.apply(job.Design)
	job.Design.Classes, job.Recipe = train.Classes(job.Videos), c.Recipe.apply(train.DefaultRecipe(len(job.Videos), job.From != nil))
	return cmp.Or(err, job.Check())
}

// print drops its errors, as a closed output must not stop the training.
func (c *trainCommand) print(p train.Point) {
	if c.JSON {
		_ = json.NewEncoder(os.Stdout).Encode(p)
	} else {
		fmt.Println(p)
	}
}
