package xclip

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"tubelet/infer/cachefile"
	"tubelet/infer/nn"
)

// EmbedCached is Embed with its result kept in a file under cache, as 400 labels take longer to
// encode than the rest of a start. A cache that cannot be read or written costs only that time.
func EmbedCached(dir string, b nn.Backend, phrases []string, cache string) ([][]float32, error) {
	weights, err := os.Stat(filepath.Join(dir, weightsFile))
	if err != nil || len(phrases) == 0 {
		return nil, err
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%d %d %q", weights.Size(), weights.ModTime().UnixNano(), phrases))
	path, values := filepath.Join(cache, fmt.Sprintf("text-%x", key[:16])), make([]float32, len(phrases)*width)

	if _, err := binary.Decode(cachefile.Read(path), binary.LittleEndian, values); err == nil {
		return slices.Collect(slices.Chunk(values, width)), nil
	}
	vectors, err := Embed(dir, b, phrases)
	if err != nil {
		return nil, err
	}
	data, _ := binary.Append(nil, binary.LittleEndian, slices.Concat(vectors...))
	cachefile.Write(path, data)
	return vectors, nil
}
