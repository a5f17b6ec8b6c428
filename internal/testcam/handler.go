package testcam

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
)

// handler answers RTSP requests.
type handler struct{ *Server }

func answer(code base.StatusCode) *base.Response { return &base.Response{StatusCode: code} }

func cameraNumber(path string) (n int, ok bool) {
	_, err := fmt.Sscanf(path, "/cam%d", &n)
	return n, err == nil && n >= 0
}

func (h handler) authorized(conn *gortsplib.ServerConn, req *base.Request) bool {
	o := h.options
	// gortsplib's own check of Basic fails on a password with a colon.
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(o.User+":"+o.Password))
	return o.User == "" || !o.Digest && slices.Contains(req.Header["Authorization"], basic) || conn.VerifyCredentials(req, o.User, o.Password)
}

func (h handler) admit(conn *gortsplib.ServerConn, req *base.Request, path string) (*base.Response, *gortsplib.ServerStream, error) {
	if !h.authorized(conn, req) {
		return answer(base.StatusUnauthorized), nil, liberrors.ErrServerAuth{}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, ok := cameraNumber(path); !ok || h.options.Once && h.played[path] {
		return answer(base.StatusNotFound), nil, nil
	}
	if h.options.OneViewer && len(h.viewers) > 0 {
		return answer(base.StatusNotEnoughBandwidth), nil, nil
	}
	return answer(base.StatusOK), h.stream, nil
}

func (h handler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admit(ctx.Conn, ctx.Request, ctx.Path)
}

func (h handler) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if h.options.UDPOnly && ctx.Transport.Protocol == gortsplib.ProtocolTCP {
		return answer(base.StatusUnsupportedTransport), nil, nil
	}
	return h.admit(ctx.Conn, ctx.Request, ctx.Path)
}

func (h handler) OnPlay(ctx *gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.viewers[ctx.Session] == nil {
		left := make(chan struct{})
		h.viewers[ctx.Session], h.played[ctx.Path] = left, true
		if n, _ := cameraNumber(ctx.Path); !h.options.Silent {
			h.players.Go(func() { h.play(ctx.Session, n, left) })
		}
	}
	return answer(base.StatusOK), nil
}

func (h handler) OnSessionClose(ctx *gortsplib.ServerHandlerOnSessionCloseCtx) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if left := h.viewers[ctx.Session]; left != nil {
		close(left)
		delete(h.viewers, ctx.Session)
	}
}
