package watch

import (
	"context"
	"sync/atomic"

	"tubelet/infer"
	"tubelet/infer/models"
)

// crowd is the cameras for each core beyond which decoders yield to the model. The system shares a full
// machine out by thread, so they would take nearly all of it. Fewer keep their priority against other programs.
const crowd = 16

// Engine is a model and its scheduler, which any number of sources share.
type Engine struct {
	Model     models.Model
	Scheduler *infer.Scheduler
	// Lanes is how many batches run at once.
	Lanes int

	cameras atomic.Int32 // the live ones that are being watched
	stop    context.CancelFunc
}

// NewEngine starts an engine on up to so many threads; 0 is one for each core. It must be closed.
func NewEngine(m models.Model, threads int) *Engine {
	ctx, stop := context.WithCancel(context.Background())
	e := &Engine{Model: m, Scheduler: infer.NewScheduler(m), Lanes: models.Threads(threads), stop: stop}
	go e.Scheduler.Run(ctx, e.Lanes)
	return e
}

// Close stops the engine. Whatever still uses it fails.
func (e *Engine) Close() { e.stop() }

func (e *Engine) crowded() bool { return int(e.cameras.Load()) > crowd*e.Lanes }
