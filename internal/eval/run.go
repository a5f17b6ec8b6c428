package eval

import (
	"context"
	"fmt"
	"io"

	"tubelet/infer/action"
	"tubelet/internal/batch"
	"tubelet/internal/dataset"
	"tubelet/watch"
)

// Run plays labelled videos through a camera's pipeline. One that cannot be read is named in the log and left out.
func Run(ctx context.Context, p *watch.Pipeline, videos []dataset.Video, log io.Writer) (Setup, []Video, error) {
	setup := Setup{Names: p.Watchlist.Names(), Rules: p.Watchlist.Rules, Hop: p.Camera.Hop}
	names := map[string]string{} // by folder
	for _, folder := range dataset.Actions(videos) {
		if i := action.Find(setup.Names, folder); i >= 0 {
			names[folder] = setup.Names[i]
		} else {
			_, _ = fmt.Fprintf(log, "Nothing watches for %q, so its videos count as ordinary footage.\n", folder)
		}
	}
	scored, err := batch.Gather(ctx, videos, "Watching", log, func(v dataset.Video) (Video, error) {
		clips, err := p.Scores(ctx, v.Path)
		if err == nil {
			err = v.CheckLength(clips[len(clips)-1].End)
		}
		if name, ok := names[v.Action]; ok {
			v.Action = name
		}
		return Video{v, clips}, err
	})
	return setup, scored, err
}
