package eval

import (
	"context"
	"fmt"
	"io"

	"tubelet/internal/batch"
	"tubelet/internal/config"
	"tubelet/internal/dataset"
	"tubelet/internal/pipeline"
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
	scored, err := batch.Gather(ctx, videos, "Watching", log, func(v dataset.Video) (Video, error) {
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
