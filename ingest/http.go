package ingest

import (
	"bufio"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/icholy/digest"

	"tubelet/ingest/ffmpeg"
)

// catchUp is the top speed of a stream of unknown length. A file sent that way is not rushed, and
// a live one still works off any backlog.
const catchUp = 1.05

// receiveHTTP looks at the start of the answer to choose how to read it.
func (s Source) receiveHTTP(ctx context.Context, f *feed, convert bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	res, err := s.get(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = res.Body.Close() }()
	if res.StatusCode != http.StatusOK {
		return refusal(res.StatusCode)
	}
	body := bufio.NewReaderSize(res.Body, 64<<10)
	head, err := body.Peek(len("#EXTM3U"))
	if err != nil {
		return err
	}
	kind, start := strings.ToLower(res.Header.Get("Content-Type")), strings.TrimSpace(string(head))
	endless, jpeg := res.ContentLength < 0, strings.HasPrefix(start, "\xff\xd8")
	switch {
	case strings.HasPrefix(kind, "text/html"), strings.HasPrefix(kind, "image/jpeg") && jpeg && !endless:
		return fault{Unsupported, "the URL gives a web page or a single picture; use the address of the camera's video stream"}
	case strings.HasPrefix(kind, "multipart/"), endless && (jpeg || strings.HasPrefix(start, "--")):
		return receiveMJPEG(body, f)
	case endless && start != "#EXTM3U":
		input := []string{"-protocol_whitelist", "pipe", "-format_whitelist", ffmpeg.Formats, "-i", "pipe:0"}
		return remux{input: input, stdin: body, unblock: cancel, speed: catchUp, convert: convert}.run(ctx, f)
	}
	// FFmpeg must make its own requests, to seek in a file or to fetch a playlist's segments.
	_ = res.Body.Close()
	return s.receiveURL(ctx, f, remux{speed: 1, convert: convert})
}

// get requests the URL, and sends the password only in the form that the server asks for.
func (s Source) get(ctx context.Context) (*http.Response, error) {
	u, err := s.address()
	if err != nil {
		return nil, err
	}
	user := u.User
	u.User = nil
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	client := http.Client{Transport: &http.Transport{
		DialContext: s.dialer().DialContext, TLSClientConfig: s.tlsConfig(), Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true,
	}}
	res, err := client.Do(req)
	if err != nil || res.StatusCode != http.StatusUnauthorized || user == nil || res.Request.URL.Hostname() != u.Hostname() {
		return res, err
	}
	_ = res.Body.Close()
	req = res.Request.Clone(ctx)
	password, _ := user.Password()
	req.SetBasicAuth(user.Username(), password)
	if challenge, err := digest.FindChallenge(res.Header); err == nil {
		answer, err := digest.Digest(challenge, digest.Options{
			Method: req.Method, URI: req.URL.RequestURI(), Count: 1, Username: user.Username(), Password: password,
		})
		if err != nil {
			return nil, err
		}
		req.Header.Set("Authorization", answer.String())
	}
	return client.Do(req)
}

// receiveMJPEG times pictures by their arrival, as this format has no clock of its own.
func receiveMJPEG(body *bufio.Reader, f *feed) error {
	f.describe(Track{Codec: MJPEG})
	began, size := time.Now(), 0
	for {
		image, err := nextJPEG(body, size+size/8)
		if err != nil {
			return err
		}
		size = len(image)
		f.put([][]byte{image}, time.Since(began))
	}
}
