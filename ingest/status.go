package ingest

import (
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
)

// State says whether a source is giving video.
type State string

// The states that Watch reports.
const (
	Online  State = "online"
	Offline State = "offline"
)

// Reason is a fixed code for why a source is in its state.
type Reason string

// The reasons that Watch reports. All but Connected go with Offline.
const (
	Connected          Reason = "connected"
	Unreachable        Reason = "unreachable"
	Unauthorized       Reason = "unauthorized"
	Untrusted          Reason = "untrusted"
	NotFound           Reason = "not_found"
	Busy               Reason = "busy"
	Unsupported        Reason = "unsupported"
	Silent             Reason = "silent"
	WaitingForKeyframe Reason = "waiting_for_keyframe"
	Disconnected       Reason = "disconnected"
	ProtocolError      Reason = "protocol_error"
	DecoderFailed      Reason = "decoder_failed"
	Stalled            Reason = "stalled"
)

// Status is a source's state, with why.
type Status struct {
	State  State
	Reason Reason
	// Detail says what to do or, when online, what the video is. It never quotes the URL or the
	// server, as either may hold a secret.
	Detail string
}

// fault is the end of a connection, in words fit for a Status.
type fault struct {
	reason Reason
	detail string
}

func (f fault) Error() string { return f.detail }

// fatal is an error that trying again cannot mend.
type fatal struct{ error }

// ErrStalled is for the player of a session to return if pictures arrive that it cannot use. A new
// connection is the one way of asking for a keyframe that all cameras understand.
var ErrStalled error = fault{Stalled, "video arrived that could not be used, so the connection is being renewed; check the network, and set the camera's keyframe interval to 1 or 2 s"}

var (
	errEnded       = fault{Disconnected, "the stream ended or the camera closed the connection; check the camera if this repeats"}
	errSilent      = fault{Silent, "no video is arriving; check the camera's power and network, and that it has a session to spare"}
	errUnreachable = fault{Unreachable, "cannot connect; check the address, the port and that the camera is on"}
)

// refusal explains an RTSP or HTTP status code.
func refusal(code int) fault {
	switch code {
	case 401, 403:
		return fault{Unauthorized, fmt.Sprintf("the camera refused the user name or password (%d); check both", code)}
	case 404, 410:
		return fault{NotFound, fmt.Sprintf("the camera has no stream at this path (%d); check the URL against its manual", code)}
	case 429, 453, 503:
		return fault{Busy, fmt.Sprintf("the camera takes no more viewers (%d); close another, or use a restreamer", code)}
	case 461:
		return fault{Unsupported, "the camera refused the transport (461); change the transport setting or leave it out"}
	}
	return fault{ProtocolError, fmt.Sprintf("the camera answered with status %d; check the URL", code)}
}

func explain(err error) fault {
	if f, ok := errors.AsType[fault](err); ok {
		return f
	}
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok && len(e.UnverifiedCertificates) > 0 {
		return fault{Untrusted, fmt.Sprintf("the TLS certificate is not trusted; if it is the camera's, set its fingerprint to %x",
			sha256.Sum256(e.UnverifiedCertificates[0].Raw))}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return fault{Unreachable, "the host name was not found; check its spelling, or use the camera's address"}
	}
	op, network := errors.AsType[*net.OpError](err)
	switch {
	case network && op.Op == "dial":
		return errUnreachable
	case network && op.Timeout():
		return errSilent
	case network, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errEnded
	}
	return fault{ProtocolError, "the answer was not understood; check that the URL's scheme and port belong together"}
}
