// Package ingest turns a camera, a stream or a looped file into timestamped compressed packets,
// and keeps it connected.
package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"tubelet/ingest/ffmpeg"
)

// Source says where video comes from.
type Source struct {
	// Name identifies the camera in events.
	Name string
	// URL is a file's path, an rtsp, rtsps, http, https, rtmp or rtmps URL, "webcam:N", or Browser.
	URL string
	// User and Password are taken as they stand, and override those in the URL.
	User, Password string
	// Transport is "tcp" or "udp", for RTSP. By default, or with "auto", TCP is tried and then UDP.
	Transport string
	// Loop plays a file for ever in real time, as a camera. It has no effect on other sources.
	Loop bool
	// Fingerprint is the SHA-256, in hex, of the one TLS certificate to accept. By default the
	// system's authorities are trusted.
	Fingerprint string
	// Timeout is the silence after which the source is offline. It defaults to DefaultTimeout.
	Timeout time.Duration
	// Pictures brings the JPEGs of Browser.
	Pictures <-chan []byte
}

// DefaultTimeout is the silence after which a source is offline.
const DefaultTimeout = 8 * time.Second

// Browser is the URL of a camera whose pictures are handed in, as a web page does.
const Browser = "browser:"

const webcamPrefix = "webcam:"

var (
	schemePrefix = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+)://`)
	namePrefix   = regexp.MustCompile(`^([^=/\\:@?]+)=(.*)$`)
)

// Parse reads a command-line argument: SOURCE or NAME=SOURCE. The name of an existing file is
// always taken as that file.
func Parse(arg string) (Source, error) {
	s := Source{URL: arg}
	if m := namePrefix.FindStringSubmatch(arg); m != nil && !exists(arg) {
		s.Name, s.URL = m[1], m[2]
	}
	if err := s.Check(); err != nil {
		return Source{}, err
	}
	s.Name = cmp.Or(s.Name, s.defaultName())
	return s, nil
}

// Check says in one line what is wrong with the settings. It opens neither connections nor files.
func (s Source) Check() error {
	switch {
	case s.URL == "":
		return errors.New("the source is empty; give a file, a URL such as rtsp://host/path, or webcam:0")
	case s.Transport != "" && s.Transport != "auto" && s.Transport != "tcp" && s.Transport != "udp":
		return fmt.Errorf("unknown transport %q; use tcp or udp, or leave it out", s.Transport)
	case s.Fingerprint != "" && len(s.fingerprint()) != 32:
		return errors.New("the fingerprint is not a SHA-256; give its 64 hex digits")
	case s.Timeout < 0:
		return errors.New("the timeout is negative; give a duration such as 8s")
	}
	switch s.scheme() {
	case "file":
		if lostScheme.MatchString(s.URL) && !exists(s.URL) {
			return errors.New("the source is neither a file nor a whole URL; write it as rtsp://user:password@host/path")
		}
		return nil
	case "browser":
		return nil
	case "webcam":
		if device := s.URL[len(webcamPrefix):]; device == "" || strings.ContainsAny(device, ":\n") {
			return errors.New("the webcam is not named; write webcam:0 for the first one")
		}
		return nil
	case "rtsp", "rtsps", "http", "https", "rtmp", "rtmps":
		_, err := s.address()
		return err
	}
	return fmt.Errorf("%s:// sources are not supported; use rtsp, rtsps, http, https, rtmp, a file's path or webcam:0", s.scheme())
}

// CheckFile says in one line why a file source cannot be opened. It is nil for any other source.
func (s Source) CheckFile() error {
	if s.scheme() != "file" {
		return nil
	}
	_, err := ffmpeg.FileInput(s.URL)
	return err
}

// Live reports whether the source runs in real time. Only a file without Loop does not.
func (s Source) Live() bool { return s.Loop || s.scheme() != "file" }

// String describes the source without its credentials, its query or any part of its path that
// could be a secret.
func (s Source) String() string {
	if s.Check() != nil {
		return "(invalid source)"
	}
	if scheme := s.scheme(); scheme == "file" || scheme == "webcam" || scheme == "browser" {
		return s.URL
	}
	u, _ := s.address()
	path, whole := publicPath(u)
	if !whole {
		path += "/..."
	}
	return u.Scheme + "://" + u.Host + path
}

// LogValue keeps secrets out of structured logs.
func (s Source) LogValue() slog.Value { return slog.StringValue(s.String()) }

func (s Source) scheme() string {
	if m := schemePrefix.FindStringSubmatch(s.URL); m != nil {
		return strings.ToLower(m[1])
	}
	if s.URL == Browser {
		return "browser"
	}
	if strings.HasPrefix(s.URL, webcamPrefix) && !exists(s.URL) {
		return "webcam"
	}
	return "file"
}

func (s Source) defaultName() string {
	switch s.scheme() {
	case "file":
		base := filepath.Base(s.URL)
		return cmp.Or(strings.TrimSuffix(base, filepath.Ext(base)), base)
	case "browser":
		return "browser"
	case "webcam":
		return "webcam-" + filepath.Base(s.URL[len(webcamPrefix):])
	}
	u, _ := s.address()
	return publicName(u)
}

func (s Source) timeout() time.Duration { return cmp.Or(s.Timeout, DefaultTimeout) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
