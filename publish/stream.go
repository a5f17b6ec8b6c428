package publish

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// ensureStream returns the stream, which it creates if need be. Only on our
// own server does it change one that exists.
func ensureStream(ctx context.Context, js jetstream.JetStream, o Options, ownServer bool) (jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	config := jetstream.StreamConfig{
		Name:     o.Stream,
		Subjects: []string{o.Prefix + ".event.>", o.Prefix + ".camera.*.status"},
		Storage:  jetstream.FileStorage,
		Replicas: o.Replicas, MaxAge: o.MaxAge, MaxBytes: o.MaxBytes,
	}
	stream, err := js.Stream(ctx, o.Stream)
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound):
		stream, err = js.CreateStream(ctx, config)
		if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // another process was quicker
			stream, err = js.Stream(ctx, o.Stream)
		}
	case err == nil && ownServer:
		has := stream.CachedInfo().Config
		if has.MaxAge != config.MaxAge || has.MaxBytes != config.MaxBytes || !slices.Equal(has.Subjects, config.Subjects) {
			stream, err = js.UpdateStream(ctx, config)
		}
	}
	if api, ok := errors.AsType[*jetstream.APIError](err); ok && api.ErrorCode == jetstream.ErrorCode(server.JSStreamSubjectOverlapErr) {
		return nil, settingErrorf("another stream at %s stores subjects under %s: name it as the stream, or choose another prefix", o.URL, o.Prefix)
	}
	if err != nil {
		return nil, err
	}
	return stream, checkStream(stream.CachedInfo().Config, o)
}

func checkStream(config jetstream.StreamConfig, o Options) error {
	for _, tail := range []string{".event.*.*.start", ".event.*.*.update", ".event.*.*.end", ".camera.*.status"} {
		covers := func(filter string) bool { return server.SubjectMatchesFilter(o.Prefix+tail, filter) }
		if !slices.ContainsFunc(config.Subjects, covers) {
			return settingErrorf("stream %s at %s does not store %s: add %s.event.> and %[4]s.camera.*.status to its subjects, or choose another stream",
				o.Stream, o.URL, o.Prefix+tail, o.Prefix)
		}
	}
	if config.NoAck {
		return settingErrorf("stream %s at %s does not acknowledge messages: turn its no_ack off, or choose another stream", o.Stream, o.URL)
	}
	return nil
}

// storesEvents is true also of a mirror, which has no subjects of its own.
func storesEvents(config jetstream.StreamConfig, prefix string) bool {
	return len(config.Subjects) == 0 || slices.ContainsFunc(config.Subjects, func(subject string) bool {
		return server.SubjectsCollide(subject, prefix+".event.*.*.*")
	})
}

// find returns the sequence of the message with this ID on subject, looking
// after sequence floor, or 0 if the stream has none.
func find(ctx context.Context, stream jetstream.Stream, subject, id string, floor uint64) (uint64, error) {
	for {
		request, cancel := context.WithTimeout(ctx, timeout)
		m, err := stream.GetMsg(request, floor+1, jetstream.WithGetMsgSubject(subject))
		cancel()
		switch {
		case errors.Is(err, jetstream.ErrMsgNotFound):
			return 0, nil
		case err != nil:
			return 0, err
		case m.Header.Get(jetstream.MsgIDHeader) == id:
			return m.Sequence, nil
		}
		floor = m.Sequence
	}
}
