package hub

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// cacheRoot follows huggingface_hub, which uses ~/.cache on every system and expands ~ and variables.
func cacheRoot() (string, error) {
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cacheHome(), "huggingface"))
	return expand(cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub")))
}

func cacheHome() string { return cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache") }

func expand(root string) (string, error) {
	root = os.ExpandEnv(root)
	if first, rest, _ := strings.Cut(filepath.ToSlash(root), "/"); first == "~" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", errors.New("there is no home folder to keep the model in; set HF_HOME, or pass --model DIR with a copy of the model")
		}
		root = filepath.Join(user, rest)
	}
	return filepath.Abs(root)
}

func endpoint() (*url.URL, error) {
	u, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errEndpoint
	}
	return u, nil
}

func offline() bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE")))
}

// stallLimit is how long a server may stay silent.
func stallLimit() time.Duration {
	if limit, err := time.ParseDuration(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT") + "s"); err == nil && limit > 0 {
		return limit
	}
	return 30 * time.Second
}
