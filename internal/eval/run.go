package eval

import (
	"context"
	"errors"
	"fmt"
	"io"

	"tubelet/internal/config"
	"tubelet/internal/dataset"
	"tubelet/internal/pipeline"
	"tubelet/internal/terminal"
)

// Run plays labelled videos through the pipeline, as a camera's. One that cannot be read is named in
// the log and left out.
func Run(ctx context.Context, r *pipeline.Recogniser, cfg config.Config, camera config.Camera, videos []dataset.Video, log io.Writer) (Setup, []Video, error) {
	player, watched := r.Player(ctx, cfg, camera), r.Watchlist(cfg, camera)
	names := map[string]string{}
	for _, folder := range dataset.Actions(videos) {
		if i := pipeline.Find(watched.Names, folder); i >= 0 {
			names[folder] = watched.Names[i]
		} else {
			_, _ = fmt.Fprintf(log, "Nothing watches for %q, so its videos count as ordinary footage.\n", folder)
		}
	}
	scored, err := Gather(ctx, videos, "Watching", log, func(v dataset.Video) (Video, error) {
		clips, err := player.Score(ctx, v.Path, watched)
		if err == nil {
			err = v.CheckLength(clips[len(clips)-1].End)
		}
		if name, ok := names[v.Action]; ok {
			v.Action = name
		}
		return Video{v, clips}, err
	})
	return Setup{watched.Names, watched.Rules, cfg.Clip.Hop}, scored, err
}

// Gather works on videos, with progress. It names in the log those that fail, and goes on.
func Gather[In, Out any](ctx context.Context, videos []In, doing string, log io.Writer, work func(In) (Out, error)) (done []Out, err error) {
	bar := terminal.Progress(log, doing, len(videos))
	defer bar.Finish() //nolint:errcheck // only progress
	for out, err := range pipeline.Each(ctx, videos, work) {
		if err != nil {
			_ = bar.Clear()
			_, _ = fmt.Fprintln(log, "Skipping", terminal.Safe(err.Error()))
		} else {
			done = append(done, out)
		}
		_ = bar.Add(1)
	}
	if ctx.Err() == nil && len(done) == 0 && len(videos) > 0 {
		return nil, errors.New("none of the videos could be read")
	}
	return done, context.Cause(ctx)
}
