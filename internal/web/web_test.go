package web_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"tubelet/internal/web"
)

func TestWhoMayAskWhat(t *testing.T) {
	type header = map[string]string
	for _, c := range []struct {
		token, method, host string
		header
		want int
	}{
		{"", "GET", "", nil, 200},
		{"", "GET", "localhost:1", nil, 200},
		{"", "GET", "other.example", nil, 403},
		{"key", "GET", "", nil, 401},
		{"key", "GET", "", header{"Authorization": "Bearer other"}, 401},
		{"key", "GET", "other.example", header{"Authorization": "Bearer key"}, 200},
		{"key", "GET", "", header{"Authorization": "Basic bWU6a2V5"}, 200}, // me:key
		{"", "POST", "localhost:1", header{"Origin": "http://localhost:1"}, 200},
		{"", "POST", "localhost:1", header{"Origin": "http://localhost:2"}, 403},
		{"", "GET", "", header{"Origin": "null"}, 403},
		{"key", "POST", "", header{"Authorization": "Bearer key", "Origin": "https://proxy.example"}, 200},
		{"", "POST", "", header{"Sec-Fetch-Site": "same-origin"}, 200},
		{"", "POST", "", header{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403},
		{"", "GET", "", header{"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}, 403},
		{"", "GET", "", header{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200},
	} {
		s, err := web.Listen("127.0.0.1:0", web.Options{Token: c.token})
		if err != nil {
			t.Fatal(err)
		}
		request, _ := http.NewRequest(c.method, s.URL, nil)
		request.Host, s.URL = c.host, "https://proxy.example/tubelet"
		s.Handle(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "private") }))
		for name, value := range c.header {
			request.Header.Set(name, value)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if response.StatusCode != c.want || (string(body) == "private") != (c.want == 200) {
			t.Errorf("%+v: got %d, %q", c, response.StatusCode, body)
		}
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestOtherAddressesNeedAToken(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := web.Listen(address, web.Options{}); err == nil || !strings.Contains(err.Error(), "token") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
