// Package web serves evidence and the program's health over HTTP.
package web

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tubelet/internal/evidence"
)

// Options sets up a server.
type Options struct {
	// Token, if set, is required of every request, as a bearer token or a password. Without one
	// the server takes only loopback.
	Token string
	// URL is how others reach the server. Default: the address that it listens on.
	URL string
}

// Server is a listener that answers once Serve is called.
type Server struct {
	// URL has no slash at its end.
	URL      string
	token    string
	listener net.Listener
	http     http.Server
}

// Listen claims an address.
func Listen(address string, o Options) (*Server, error) {
	if o.Token == "" && !isLoopback(address) {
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
	return s, nil
}

func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// EvidenceURL is the link to a file of evidence.
func (s *Server) EvidenceURL(name string) string { return s.URL + "/evidence/" + name }

// Health is a report that can be written as JSON.
type Health interface{ Healthy() bool }

// Serve answers until Close. evidenceDir may be empty.
func (s *Server) Serve(evidenceDir string, health func() Health) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /evidence/{name}", func(w http.ResponseWriter, r *http.Request) {
		if name := r.PathValue("name"); evidenceDir != "" && evidence.IsName(name) {
			http.ServeFile(w, r, filepath.Join(evidenceDir, name))
		} else {
			http.NotFound(w, r)
		}
	})
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		report := health()
		w.Header().Set("Content-Type", "application/json")
		if !report.Healthy() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_ = json.NewEncoder(w).Encode(report) // the client has gone
	})
	s.http.Handler, s.http.ReadHeaderTimeout, s.http.IdleTimeout = s.guard(mux), 10*time.Second, time.Minute
	go func() { _ = s.http.Serve(s.listener) }()
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "private, no-cache")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		given := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if _, password, ok := r.BasicAuth(); ok {
			given = password
		}
		switch {
		case s.token == "" && !isLoopback(r.Host): // a web page whose own name resolves to this machine
			http.Error(w, "Use a loopback address, or set web.token.", http.StatusForbidden)
		case s.token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(s.token)) != 1:
			w.Header().Set("WWW-Authenticate", `Basic realm="Tubelet"`)
			http.Error(w, "Give web.token as the password.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// Close stops the server.
func (s *Server) Close() error {
	err := errors.Join(s.http.Close(), s.listener.Close())
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
