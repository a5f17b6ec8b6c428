// Package web is an HTTP server that keeps strangers and other sites out.
package web

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"tubelet/internal/loopback"
)

// Options sets up a server.
type Options struct {
	// Token, if set, is required of every request, as a bearer token or a password. Without one
	// the server takes only loopback.
	Token string
	// URL is how others reach the server. Default: the address that it listens on.
	URL string
}

// Server is a listener with a guard.
type Server struct {
	// URL has no slash at its end.
	URL      string
	token    string
	listener net.Listener
	http     http.Server
	handler  atomic.Pointer[http.Handler]
}

// Listen claims an address.
func Listen(address string, o Options) (*Server, error) {
	if o.Token == "" && !loopback.Is(address) {
		return nil, fmt.Errorf("listening on %s needs a token; set web.token, or use a loopback address", address)
	}
	l, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen, or --listen off", err)
	}
	s := &Server{URL: strings.TrimRight(o.URL, "/"), token: o.Token, listener: l}
	if bound := l.Addr().(*net.TCPAddr); s.URL == "" {
		host := bound.IP.String()
		if name, err := os.Hostname(); err == nil && bound.IP.IsUnspecified() {
			host = name
		}
		s.URL = "http://" + net.JoinHostPort(host, fmt.Sprint(bound.Port))
	}
	s.http.Handler, s.http.ReadHeaderTimeout, s.http.IdleTimeout = http.HandlerFunc(s.guard), 10*time.Second, time.Minute
	go func() { _ = s.http.Serve(l) }()
	return s, nil
}

// EvidenceURL is the link to a file of evidence.
func (s *Server) EvidenceURL(name string) string { return s.URL + "/evidence/" + name }

// Handle answers all later requests that pass the guard. Until then the answer is 503.
func (s *Server) Handle(h http.Handler) { s.handler.Store(&h) }

// guard lets in only those who have the token or are on this machine, and no other site's pages.
func (s *Server) guard(w http.ResponseWriter, r *http.Request) {
	for name, value := range headers {
		w.Header().Set(name, value)
	}
	given := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if _, password, ok := r.BasicAuth(); ok {
		given = password
	}
	switch handler := s.handler.Load(); {
	case s.token == "" && !loopback.Is(r.Host): // a web page whose own name resolves to this machine
		http.Error(w, "Use a loopback address, or set web.token.", http.StatusForbidden)
	case s.foreign(r):
		http.Error(w, "Other sites may not use this one.", http.StatusForbidden)
	case s.token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(s.token)) != 1:
		w.Header().Set("WWW-Authenticate", `Basic realm="Tubelet"`)
		http.Error(w, "Give web.token as the password.", http.StatusUnauthorized)
	case handler == nil:
		w.Header().Set("Refresh", "1")
		http.Error(w, "Tubelet is loading its model.", http.StatusServiceUnavailable)
	default:
		(*handler).ServeHTTP(w, r)
	}
}

var headers = map[string]string{
	"Cache-Control":                "private, no-cache",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Content-Security-Policy":      "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
	"X-Content-Type-Options":       "nosniff",
}

// foreign is true of what a page of another origin asks for, except that it may link here.
func (s *Server) foreign(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin", "none":
		return false
	case "": // a program, or a browser on a network without TLS
		origin := r.Header.Get("Origin")
		_, host, _ := strings.Cut(origin, "://")
		return origin != "" && host != r.Host && !strings.HasPrefix(s.URL+"/", origin+"/")
	}
	return r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Dest") != "document"
}

// Close stops the server.
func (s *Server) Close() error {
	err := errors.Join(s.http.Close(), s.listener.Close())
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
