package bpe_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tubelet/infer/hub"
	"tubelet/infer/xclip/bpe"
)

func load(t testing.TB) *bpe.Tokenizer {
	t.Helper()
	dir, err := hub.Repo{
		Name:     "microsoft/xclip-base-patch32",
		Revision: "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963",
		Files: []hub.File{
			{Name: "merges.txt", Size: 524657, SHA256: "f526393189112391ce6f9795d4695f704121ce452c3aad1f5335cc41337eba85"},
		},
	}.Fetch(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	tokenizer, err := bpe.Load(filepath.Join(dir, "merges.txt"))
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func TestEncodeMatchesTransformers(t *testing.T) {
	data, err := os.ReadFile("../testdata/tokens.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Text string
		IDs  []int
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	tokenizer := load(t)
	for _, c := range cases {
		if got := tokenizer.Encode(c.Text); !slices.Equal(got, c.IDs) {
			t.Errorf("%+q\n got %v\nwant %v", c.Text, got, c.IDs)
		}
	}
}

func FuzzEncode(f *testing.F) {
	f.Add("<|endoftext|><|startoftext|>")
	f.Add("not UTF-8: \xff\xc3")
	f.Add(strings.Repeat("endless", 10_000))
	tokenizer := load(f)
	f.Fuzz(func(t *testing.T, text string) {
		ids := tokenizer.Encode(text)
		if len(ids) > bpe.MaxTokens || ids[0] != bpe.Start || ids[len(ids)-1] != bpe.End {
			t.Fatalf("badly framed: %v", ids)
		}
		if slices.ContainsFunc(ids[1:len(ids)-1], func(id int) bool { return id >= bpe.Start }) {
			t.Fatalf("a special token inside the text: %v", ids)
		}
	})
}

func TestLoadRefusesOtherFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string]string{
		"":                         "merges.txt: has 0 merges where CLIP has 48894; download the file again",
		"#version\r\ni n\r\nt h\n": "merges.txt: has 2 merges where CLIP has 48894; download the file again",
		"#version\ni n\nth e\n":    "merges.txt:3: not one of CLIP's merges; download the file again",
	} {
		if err := os.WriteFile("merges.txt", []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := bpe.Load("merges.txt"); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}
