package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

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
		header.Set("Priority", cmp.Or(map[string]string{"recovery": "default"}[n.Type], "high"))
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
