package ingest

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
)

func (s Source) receiveRTSP(ctx context.Context, f *feed) error {
	protocol := gortsplib.ProtocolTCP
	if s.Transport == "udp" {
		protocol = gortsplib.ProtocolUDP
	}
	err := s.playRTSP(ctx, f, protocol)
	status, refused := errors.AsType[liberrors.ErrClientBadStatusCode](err)
	wantsUDP := status.Code == base.StatusUnsupportedTransport || errors.Is(err, liberrors.ErrClientServerRequestedUDP{})
	if wantsUDP && !f.started && s.Transport != "tcp" && s.Transport != "udp" {
		err = s.playRTSP(ctx, f, gortsplib.ProtocolUDP)
		status, refused = errors.AsType[liberrors.ErrClientBadStatusCode](err)
	}
	if refused {
		return refusal(int(status.Code))
	}
	return err
}

func (s Source) playRTSP(ctx context.Context, f *feed, protocol gortsplib.Protocol) error {
	u, err := s.address()
	if err != nil {
		return err
	}
	c := gortsplib.Client{
		Scheme: u.Scheme, Host: u.Host, Protocol: &protocol, TLSConfig: s.tlsConfig(), UserAgent: "tubelet",
		// The feed notices silence first, so that it always has the same reason.
		ReadTimeout: 2*s.timeout() + time.Second, DialContext: s.dialer().DialContext,
		// By default these log a line each. Losses show in the sequence numbers.
		OnPacketsLost: func(uint64) {}, OnDecodeError: func(error) {}, OnTransportSwitch: func(error) {},
	}
	if err := c.Start(); err != nil {
		return err
	}
	defer c.Close()
	defer context.AfterFunc(ctx, c.Close)()

	desc, _, err := c.Describe((*base.URL)(u))
	if err != nil {
		return err
	}
	for _, media := range desc.Medias {
		for _, forma := range media.Formats {
			d := newDepacketizer(forma, f)
			if d == nil {
				continue
			}
			if _, err := c.Setup(desc.BaseURL, media, 0, 0); err != nil {
				return err
			}
			c.OnPacketRTP(media, forma, d.put)
			if _, err := c.Play(nil); err != nil {
				return err
			}
			return c.Wait()
		}
	}
	return fault{Unsupported, "the stream has no H.264, H.265 or MJPEG video; choose one of these in the camera's settings"}
}

// dialer gives up before the feed does, so that a host that is off is told from one that is silent.
func (s Source) dialer() *net.Dialer { return &net.Dialer{Timeout: s.timeout() * 3 / 4} }
