package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var (
	// sureHost matches text that starts with something more like a host than a piece of a password.
	sureHost = regexp.MustCompile(`^((localhost|\[[^\]@]+\]|[\w-]+(\.[\w-]+)+)(:\d+)?|[\w-]+:(554|8554|80|8080|443|1935))([/?]|$)`)
	// lostScheme matches a mistyped URL, which must not be quoted back as a missing file.
	lostScheme = regexp.MustCompile(`(?i)://|^(rtsp|rtmp|http)s?[:;/]|^[^/\\]+:[^\\].*@`)
	// plainSegment matches the words that cameras use in paths: "Streaming", "front-door", "stream2.mjpg".
	plainSegment = regexp.MustCompile(`^((\d{1,3}|[A-Z]?[a-z]{1,10}|(?i:cam|camera|ch|channel|stream|video|live|profile|media|track|mp|m3u|h)\d{1,3})([-_.]|$)){1,3}$`)
	secretHint   = regexp.MustCompile(`(?i)pass|pwd|token|key|secret|auth|user|login|admin`)
)

// address parses the URL as people write it: a password need not be percent-encoded.
// Its errors quote nothing.
func (s Source) address() (*url.URL, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(s.URL), "://")
	credentials, rest := splitCredentials(rest)
	u, err := url.Parse(scheme + "://" + strings.ReplaceAll(rest, " ", "%20"))
	if err != nil || u.Hostname() == "" {
		return nil, errors.New("the URL is malformed; write it as scheme://host:port/path, and give the user and password as settings")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "1"), 10, 16); err != nil || port == 0 {
		return nil, errors.New("the URL's port is out of range; use 1 to 65535")
	}
	u.Fragment, u.RawFragment = "", ""
	user, password, _ := strings.Cut(credentials, ":")
	user, password = cmp.Or(s.User, unescape(user)), cmp.Or(s.Password, unescape(password))
	if user != "" || password != "" {
		u.User = url.UserPassword(user, password)
	}
	return u, nil
}

// splitCredentials cuts at the @ that precedes the host. Others may be in the password or the path.
func splitCredentials(s string) (credentials, rest string) {
	if first := strings.IndexAny(s, ":/?"); sureHost.MatchString(s) || first >= 0 && s[first] != ':' && !strings.Contains(s[:first], "@") {
		return "", s
	}
	for i := range len(s) {
		if s[i] == '@' && (sureHost.MatchString(s[i+1:]) || !strings.Contains(s[i+1:], "@")) {
			return s[:i], s[i+1:]
		}
	}
	return "", s
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// publicPath returns the path up to the first segment that could be a secret, and whether that is
// all there is after the host.
func publicPath(u *url.URL) (path string, whole bool) {
	password, _ := u.User.Password()
	segments := strings.FieldsFunc(u.Path, func(r rune) bool { return r == '/' })
	for i, segment := range segments {
		streamKey := strings.HasPrefix(u.Scheme, "rtmp") && i > 0
		if streamKey || !plainSegment.MatchString(segment) || secretHint.MatchString(segment) ||
			password != "" && strings.Contains(segment, password) {
			return path, false
		}
		path += "/" + segment
	}
	return path, u.RawQuery == ""
}

// publicName is the host and the public path. What was left out becomes four hex digits, enough to
// tell a recorder's channels apart and too few to give a secret away.
func publicName(u *url.URL) string {
	path, whole := publicPath(u)
	if whole {
		return u.Host + path
	}
	return fmt.Sprintf("%s%s-%04x", u.Host, path, uint16(crc32.ChecksumIEEE([]byte(u.RequestURI()))))
}
