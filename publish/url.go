package publish

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// The URL is not quoted, since a malformed one may hold a secret anywhere.
var errBadURL = errors.New("the NATS URL is not valid: write it as nats://HOST:PORT, or with tls://, ws:// or wss://")

var (
	nextScheme = regexp.MustCompile(`,\s*((?i:nats|tls|wss?)://)`)
	// The login runs to the last "@", so a password needs no escaping.
	serverParts = regexp.MustCompile(`^(?:((?i:nats|tls|wss?))://|([A-Za-z]+://))?(?:(.*)@)?([^@]*)$`)
)

// splitURL moves the login out of o.URL, which is then safe to show and to
// hand to code that quotes it in errors.
func (o Options) splitURL() (Options, error) {
	var servers []string
	for part := range strings.SplitSeq(nextScheme.ReplaceAllString(strings.TrimSpace(o.URL), "\n$1"), "\n") {
		m := serverParts.FindStringSubmatch(part)
		if m == nil || m[2] != "" {
			return o, errBadURL
		}
		scheme, login, hosts := strings.ToLower(m[1]), m[3], m[4]
		if scheme == "" {
			scheme = "nats"
		}
		if o.Token+o.User == "" {
			if user, password, ok := strings.Cut(login, ":"); ok {
				o.User, o.Password = unescape(user), unescape(password)
			} else if o.Password != "" {
				o.User = unescape(login)
			} else {
				o.Token = unescape(login)
			}
		}
		for host := range strings.SplitSeq(hosts, ",") {
			host = strings.TrimSuffix(strings.TrimSpace(host), "/")
			if u, err := url.Parse(scheme + "://" + host); err != nil || u.Host != host || u.Hostname() == "" {
				return o, errBadURL
			}
			servers = append(servers, scheme+"://"+host)
		}
	}
	o.URL = strings.Join(servers, ",")
	return o, nil
}

// unescape decodes s, or takes it as it is if it was not percent-encoded.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
