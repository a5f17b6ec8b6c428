package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"tubelet/infer/action"

	"github.com/cenkalti/backoff/v5"
)

// Target is where notices go.
type Target struct {
	// URL is a secret, as whoever has it can post there.
	URL string
	// Format is json or ntfy. Default: ntfy if the host's name has that in it.
	Format string
	// Token is sent as a bearer token.
	Token string
	// Actions and Cameras limit the notices. Default: all.
	Actions, Cameras []string
	// Outage is how long a fault lasts before it is posted.
	Outage time.Duration
}

// WantsCamera reports whether the filters let a camera through.
func (t Target) WantsCamera(name string) bool {
	return len(t.Cameras) == 0 || slices.Contains(t.Cameras, name)
}

// WantsAction reports whether the filters let an action through.
func (t Target) WantsAction(name string) bool {
	return len(t.Actions) == 0 || slices.ContainsFunc(t.Actions, func(listed string) bool { return action.Same(listed, name) })
}

// A redirect would turn the POST into a GET, which looks like success and delivers nothing.
var client = http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Post makes one attempt. Its error does not hold the URL.
func (t Target) Post(ctx context.Context, n Notice) error {
	u, err := url.Parse(t.URL)
	if err != nil {
		return backoff.Permanent(errors.New("the URL is not valid"))
	}
	body, header := []byte(n.Text), http.Header{"User-Agent": {"tubelet"}}
	if t.Format == "ntfy" || t.Format == "" && strings.Contains(u.Hostname(), "ntfy") {
		header.Set("Title", "Tubelet")
		header.Set("Priority", "high")
		if n.Type == Recovery {
			header.Set("Priority", "default")
		}
		if n.Event != nil && strings.HasPrefix(n.Event.Clip, "http") {
			header.Set("Click", n.Event.Clip)
		}
	} else {
		header.Set("Content-Type", "application/json")
		if body, err = json.Marshal(n); err != nil {
			return backoff.Permanent(err)
		}
	}
	if t.Token != "" {
		header.Set("Authorization", "Bearer "+t.Token)
	}
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, t.URL, bytes.NewReader(body)) // the URL parsed above
	request.Header = header
	return do(request)
}

// Ping tells a monitor elsewhere that all is well. Its error does not hold the URL.
func Ping(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return errors.New("the URL is not valid")
	}
	request.Header.Set("User-Agent", "tubelet")
	return do(request)
}

func do(request *http.Request) error {
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("no answer (%w); check the URL and the network", errors.Unwrap(err))
	}
	_ = response.Body.Close()

	switch code := response.StatusCode; {
	case code/100 == 2:
		return nil
	case code/100 == 5, code == http.StatusRequestTimeout, code == http.StatusTooManyRequests:
		return fmt.Errorf("the server is not ready (%d)", code)
	default:
		return backoff.Permanent(fmt.Errorf("the server refused it (%d); check the URL and the token", code))
	}
}
