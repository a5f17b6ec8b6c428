package train

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"tubelet/infer/nn"
	"tubelet/internal/wholefile"
)

// stateKey holds a state, as JSON, in the metadata of a safetensors file of the weights and their moments.
const stateKey = "tubelet.training"

type state struct {
	Job, Checksum string
	Steps         int
	progress
}

func (j Job) statePath() string { return j.Out + ".resume" }

// fingerprint tells one job from another.
func (j Job) fingerprint() string {
	hash := sha256.New()
	_, _ = fmt.Fprint(hash, j.Design, j.Recipe)
	if j.From != nil {
		_, _ = fmt.Fprint(hash, j.From.Checksum())
	}
	for _, v := range j.Videos {
		_, _ = fmt.Fprint(hash, v.Name, v.Spans)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (t *trainer) tensors() []*nn.Parameter {
	return slices.Concat(t.All, t.optimiser.Moments(t.Parameters))
}

func (t *trainer) save() error {
	header, err := json.Marshal(state{t.fingerprint(), nn.Checksum(t.tensors()), t.optimiser.Steps, t.progress})
	if err != nil {
		return err
	}
	data, err := nn.Encode(t.tensors(), map[string]string{stateKey: string(header)})
	if err != nil {
		return err
	}
	return wholefile.Write(t.statePath(), data, 0o644)
}

func (t *trainer) restore() error {
	data, err := os.ReadFile(t.statePath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var s state
	stored, metadata, err := nn.Decode(data)
	readable := err == nil && json.Unmarshal([]byte(metadata[stateKey]), &s) == nil
	if readable && s.Job != t.fingerprint() {
		return fmt.Errorf("%s is from a training with other flags or videos; use those, or delete it to start again", t.statePath())
	}
	if !readable || stored.Fill(t.tensors()) != nil || nn.Checksum(t.tensors()) != s.Checksum {
		return fmt.Errorf("%s is damaged; delete it to start again", t.statePath())
	}
	t.optimiser.Steps, t.progress = s.Steps, s.progress
	t.Sync()
	return nil
}
