package web_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tubelet/internal/web"
)

type health bool

func (h health) Healthy() bool { return bool(h) }

func TestWhoMayReadWhat(t *testing.T) {
	const picture = "01JGXQ4M8B6T2V9R3KZC5H7N0D.jpg"
	dir := t.TempDir()
	for _, name := range []string{picture, "notes.txt"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("private"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		token, path, host, authorization string
		want                             int
	}{
		{"", "/evidence/" + picture, "", "", 200},
		{"", "/evidence/" + picture, "localhost:1", "", 200},
		{"", "/evidence/" + picture, "other.example", "", 403},
		{"", "/evidence/notes.txt", "", "", 404},
		{"", "/evidence/", "", "", 404},
		{"", "/health", "", "", 503},
		{"key", "/evidence/" + picture, "", "", 401},
		{"key", "/health", "", "Bearer other", 401},
		{"key", "/evidence/" + picture, "other.example", "Bearer key", 200},
		{"key", "/evidence/" + picture, "", "Basic bWU6a2V5", 200}, // me:key
	} {
		s, err := web.Listen("127.0.0.1:0", web.Options{Token: c.token})
		if err != nil {
			t.Fatal(err)
		}
		s.Serve(dir, func() web.Health { return health(false) })
		request, _ := http.NewRequest(http.MethodGet, s.URL+c.path, nil)
		request.Host = c.host
		request.Header.Set("Authorization", c.authorization)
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
