// Package testcam serves a video file in real time as any number of RTSP cameras on loopback.
package testcam

import (
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/auth"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/pion/rtp"
)

// Options set up a Server. The zero value loops the video on a free port.
type Options struct {
	// Once plays the video to each camera's first viewer only, from its start. Then the connection
	// is closed and the path is not found.
	Once bool
	// Port is the TCP port, so that a camera can come back where it was. It defaults to a free one.
	Port int
	// User and Password, if set, are required.
	User, Password string
	// Digest asks for them by Digest rather than Basic authentication.
	Digest bool
	// TLS, if set, serves RTSPS.
	TLS *tls.Config
	Faults
}

// Faults make a camera misbehave.
type Faults struct {
	// UDPOnly answers 461 to TCP.
	UDPOnly bool
	// OneViewer answers 453 while another session is open.
	OneViewer bool
	// Silent answers PLAY and sends nothing.
	Silent bool
	// NoParamsInSDP and NoParamsInStream leave the parameter sets out of one place.
	NoParamsInSDP, NoParamsInStream bool
	// Skip leaves out so many frames at the start, as when a viewer joins between keyframes.
	Skip int
	// Alter may change the header of each packet of a viewer's nth frame, or return false to lose
	// it. Timestamps start at zero.
	Alter func(n int, h *rtp.Header) bool
}

// Server is a running set of cameras.
type Server struct {
	options Options
	video   *video
	rtsp    *gortsplib.Server
	stream  *gortsplib.ServerStream
	players sync.WaitGroup

	mu      sync.Mutex
	viewers map[*gortsplib.ServerSession]chan struct{} // closed when the viewer leaves
	played  map[string]bool
}

// Start reads a video of H.264, H.265 or MJPEG into memory and serves it. MJPEG must be made with
// "-pix_fmt yuvj420p -huffman default", and sides that are multiples of 8.
func Start(path string, o Options) (*Server, error) {
	v, err := load(path, o.Faults)
	if err != nil {
		return nil, err
	}
	s := &Server{options: o, video: v, viewers: map[*gortsplib.ServerSession]chan struct{}{}, played: map[string]bool{}}
	s.mu.Lock() // a viewer that is already retrying waits until the stream exists
	defer s.mu.Unlock()
	// RTP needs a pair of UDP ports, which cannot be asked of the system, so a few are tried.
	for range 10 {
		if err = s.listen(); err == nil || !o.UDPOnly {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("starting the test camera: %w", err)
	}
	s.stream = &gortsplib.ServerStream{Server: s.rtsp, Desc: &description.Session{
		Medias: []*description.Media{{Type: description.MediaTypeVideo, Formats: []format.Format{v.format}}},
	}}
	err = s.stream.Initialize()
	if err != nil {
		go s.rtsp.Close() // it waits for handlers, which wait for the lock
		return nil, fmt.Errorf("starting the test camera: %w", err)
	}
	return s, nil
}

func (s *Server) listen() error {
	s.rtsp = &gortsplib.Server{
		Handler: handler{s}, RTSPAddress: loopback(s.options.Port), TLSConfig: s.options.TLS,
		WriteQueueSize: 1024, AuthMethods: []auth.VerifyMethod{auth.VerifyMethodBasic},
	}
	if s.options.Digest {
		s.rtsp.AuthMethods = []auth.VerifyMethod{auth.VerifyMethodDigestMD5}
	}
	if s.options.UDPOnly {
		port := 20000 + 2*rand.IntN(5000)
		s.rtsp.UDPRTPAddress, s.rtsp.UDPRTCPAddress = loopback(port), loopback(port+1)
	}
	return s.rtsp.Start()
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

// Port is the TCP port in use.
func (s *Server) Port() int { return s.rtsp.NetListener().Addr().(*net.TCPAddr).Port }

// URL is the address of camera n, without credentials. Camera 0 plays from the start. Each other
// starts at a keyframe and a phase of its own, so that many do not move in step.
func (s *Server) URL(n int) string {
	scheme := "rtsp"
	if s.options.TLS != nil {
		scheme = "rtsps"
	}
	return fmt.Sprintf("%s://%s/cam%d", scheme, loopback(s.Port()), n)
}

// Close drops every viewer and stops the server.
func (s *Server) Close() {
	s.stream.Close()
	s.rtsp.Close()
	s.players.Wait()
}
