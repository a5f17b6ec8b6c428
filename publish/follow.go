package publish

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Filter chooses the events to follow. The zero value is every new event.
type Filter struct {
	// Camera and Action are names or their slugs. Default: all.
	Camera string
	Action string
	// Replay starts at the oldest stored event. Default: at the next new one.
	Replay bool
	// Since replays the events stored from this time on. Default: none.
	Since time.Time
	// StopAtEnd returns after the last event that is stored at the time of the
	// call. Default: wait for more.
	StopAtEnd bool
}

// Follow calls handle with each event that passes f and with its JSON, in the
// stream's order, and carries on across outages of the server. It returns nil
// when ctx ends, and an error of handle unchanged. Without a URL it looks for
// the embedded server of another process at o.Listen; o.Dir is not used.
func Follow(ctx context.Context, o Options, f Filter, handle func(e Event, raw []byte) error) error {
	o, err := o.resolve()
	if err != nil {
		return err
	}
	subject, err := f.subject(o.Prefix)
	if err != nil {
		return err
	}
	if o.URL == "" {
		addr, err := embeddedAddress(o.Listen)
		if err != nil {
			return err
		}
		o.URL = "nats://" + addr.String()
	}
	var handleErr error
	err = read(ctx, o, f, subject, func(m jetstream.Msg) bool {
		var e Event
		if err := json.Unmarshal(m.Data(), &e); err != nil || e.ID == "" {
			o.Logger.Warn("skipped a message that is not an event", "subject", m.Subject())
			return true
		}
		handleErr = handle(e, m.Data())
		return handleErr == nil
	})
	if err != nil && ctx.Err() == nil {
		return err
	}
	return handleErr
}

func (f Filter) subject(prefix string) (_ string, err error) {
	camera, action := "*", "*"
	if f.Camera != "" {
		camera, err = token("camera", f.Camera)
	}
	if f.Action != "" && err == nil {
		action, err = token("action", f.Action)
	}
	return prefix + ".event." + camera + "." + action + ".*", err
}

// read yields the messages on subject until yield returns false.
func read(ctx context.Context, o Options, f Filter, subject string, yield func(jetstream.Msg) bool) error {
	js, stream, err := openStream(ctx, o, f)
	if err != nil {
		return err
	}
	nc := js.Conn()
	defer nc.Close()
	defer context.AfterFunc(ctx, nc.Close)()

	// Starting from a sequence, not from "new", misses nothing across a reconnect.
	last := stream.CachedInfo().State.LastSeq
	config := jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{subject}, InactiveThreshold: 30 * time.Second,
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: last + 1,
	}
	if !f.Since.IsZero() {
		config.DeliverPolicy, config.OptStartSeq, config.OptStartTime = jetstream.DeliverByStartTimePolicy, 0, &f.Since
	} else if f.Replay {
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverAllPolicy, 0
	}
	request, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	consumer, err := stream.OrderedConsumer(request, config)
	if err != nil {
		return explain(o, nc, err)
	}
	if f.StopAtEnd && consumer.CachedInfo().NumPending == 0 {
		return nil
	}
	messages, err := consumer.Messages()
	if err != nil {
		return explain(o, nc, err)
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	var waitLimit []jetstream.NextOpt
	if f.StopAtEnd {
		waitLimit = append(waitLimit, jetstream.NextMaxWait(3*timeout))
	}
	for ctx.Err() == nil {
		m, err := messages.Next(waitLimit...)
		if err != nil {
			return explain(o, nc, err)
		}
		meta, err := m.Metadata()
		if err != nil {
			return explain(o, nc, err)
		}
		if f.StopAtEnd && meta.Sequence.Stream > last || !yield(m) || f.StopAtEnd && meta.NumPending == 0 {
			break
		}
	}
	return nil
}

func openStream(ctx context.Context, o Options, f Filter) (jetstream.JetStream, jetstream.Stream, error) {
	reconnect := nats.MaxReconnects(-1)
	if f.StopAtEnd {
		reconnect = nats.NoReconnect()
	}
	js, err := connect(ctx, o, reconnect, nats.ReconnectWait(250*time.Millisecond), nats.IgnoreAuthErrorAbort())
	if errors.Is(err, errNoListener) {
		return nil, nil, fmt.Errorf("%w at %s: start \"tubelet run\" with a camera first, or name a running server with --nats", errNoListener, o.URL)
	} else if err != nil {
		return nil, nil, err
	}
	request, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stream, err := js.Stream(request, o.Stream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = settingErrorf("NATS at %s has no stream %s: \"tubelet run\" creates it, so start that first, or check the stream's name", o.URL, o.Stream)
	} else if err == nil && !storesEvents(stream.CachedInfo().Config, o.Prefix) {
		err = settingErrorf("stream %s at %s stores no events under %s: use the prefix that \"tubelet run\" uses", o.Stream, o.URL, o.Prefix)
	}
	if err != nil {
		defer js.Conn().Close()
		return nil, nil, explain(o, js.Conn(), err)
	}
	return js, stream, nil
}
