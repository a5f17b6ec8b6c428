package event_test

import (
	"strings"
	"testing"

	"tubelet/event"
)

func TestSlug(t *testing.T) {
	for name, want := range map[string]string{
		"lobby.1":                  "lobby-1",
		"punching person (boxing)": "punching-person-boxing",
		" -Back_Door- ":            "back_door",
		"a.*.>":                    "a",
		"K\u00fcche":               "k\u00fcche",
		"Ku\u0308che":              "k\u00fcche",
		"ВХОД 2":                   "вход-2",
		"玄関、東":                     "玄関-東",
		"रसोई घर":                  "रसोई-घर",
		"a\xffb":                   "a-b",
		"❤️ ...":                   "",
		strings.Repeat("é", 300):   strings.Repeat("é", 256),
	} {
		if got := event.Slug(name); got != want {
			t.Errorf("Slug(%q) = %q, want %q", name, got, want)
		}
	}
}
