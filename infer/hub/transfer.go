package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

const (
	maxFruitless = 3 // requests in a row that may add nothing
	retryPause   = 300 * time.Millisecond
)

// A refusal is an HTTP status that asking again will not change.
type refusal struct{ error }

// transfer appends to a local file what it lacks of a remote one.
type transfer struct {
	url   *url.URL
	file  File
	stall time.Duration
	have  int64 // bytes on disk
}

// complete brings path up to its full size, and reports whether it had a beginning already.
func (t *transfer) complete(ctx context.Context, path string, progress io.Writer) (resumed bool, err error) {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return false, err
	}
	defer out.Close() //nolint:errcheck // Sync reports what Close could

	if t.have, err = out.Seek(0, io.SeekEnd); err != nil {
		return false, err
	}
	resumed = t.have > 0
	meter := newMeter(progress, t.file, t.have)
	defer meter.Close() //nolint:errcheck // only a display

	for fruitless := 0; t.have < t.file.Size; {
		before := t.have
		err := t.request(ctx, io.MultiWriter(out, meter))
		if err == nil {
			break
		}
		if fruitless++; t.have > before {
			fruitless = 0
		}
		if fruitless == maxFruitless || onDisk(err) || errors.Is(err, errWrongFile) || errors.As(err, &refusal{}) {
			return resumed, err
		}
		select {
		case <-ctx.Done():
			return resumed, ctx.Err()
		case <-time.After(time.Duration(fruitless) * retryPause):
		}
	}
	return resumed, out.Sync()
}

// request asks once for the rest of the file.
func (t *transfer) request(ctx context.Context, out io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(t.stall, func() { cancel(fmt.Errorf("nothing came for %v", t.stall)) })
	defer watchdog.Stop()

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, t.url.String(), nil)
	if err != nil {
		return errEndpoint
	}
	req.Header.Set("User-Agent", "tubelet")
	req.Header.Set("Accept-Encoding", "identity")
	if t.have > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", t.have))
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return t.broken(ctx, err)
	}
	defer resp.Body.Close() //nolint:errcheck // only read

	start, err := t.offset(resp)
	if err != nil {
		return err
	}
	body := watched{resp.Body, watchdog, t.stall}
	if _, err := io.CopyN(io.Discard, body, t.have-start); err != nil {
		return t.broken(ctx, err)
	}
	n, err := io.CopyN(out, body, t.file.Size-t.have)
	t.have += n
	if err != nil && !onDisk(err) {
		return t.broken(ctx, err)
	}
	return err
}

// offset is where in the file the body of resp begins: 0 from a server that ignores Range.
func (t *transfer) offset(resp *http.Response) (int64, error) {
	switch code := resp.StatusCode; code {
	case http.StatusOK:
		if n := resp.ContentLength; n >= 0 && n != t.file.Size {
			return 0, fmt.Errorf("%w (%s offers %d bytes, not %d)", errWrongFile, t.url.Host, n, t.file.Size)
		}
		return 0, nil
	case http.StatusPartialContent:
		if !strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", t.have)) {
			return 0, fmt.Errorf("%w (%s sent the wrong range)", errWrongFile, t.url.Host)
		}
		return t.have, nil
	default:
		err := fmt.Errorf("%s answered %d %s", t.url.Host, code, http.StatusText(code))
		if code < 500 && code != http.StatusTooManyRequests {
			return 0, refusal{err}
		}
		return 0, err
	}
}

// broken describes a failed connection by its host alone, since a redirect's address is long and signed.
func (t *transfer) broken(ctx context.Context, err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the connection closed early")
	}
	return fmt.Errorf("%s: %w", t.url.Host, err)
}

// watched winds up a watchdog before each read.
type watched struct {
	io.Reader
	watchdog *time.Timer
	limit    time.Duration
}

func (w watched) Read(p []byte) (int, error) {
	w.watchdog.Reset(w.limit)
	return w.Reader.Read(p)
}
