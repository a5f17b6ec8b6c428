// Package cachefile keeps what can be computed again. A file is its content and then a checksum, so a
// torn or damaged one reads as absent, and one that cannot be written costs only time.
package cachefile

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
)

// Read returns what Write stored, or nil.
func Read(path string) []byte {
	data, _ := os.ReadFile(path)
	if n := len(data) - crc32.Size; n > 0 && crc32.ChecksumIEEE(data[:n]) == binary.LittleEndian.Uint32(data[n:]) {
		return data[:n]
	}
	return nil
}

// Write stores data for its owner alone. It may append to data.
func Write(path string, data []byte) {
	if os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), 0o600)
	}
}

// Dir is Tubelet's folder in the user's cache, or in another folder for a user who has none.
func Dir(otherwise string) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = otherwise
	}
	return filepath.Join(cache, "tubelet")
}
