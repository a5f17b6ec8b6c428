package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"tubelet/decode"
	"tubelet/video"
)

// hop is the time between the frames that a camera's detector gets.
const hop = 500 * time.Millisecond

// decodeFrames returns a frame for each hop, at the size that the detector usually gets.
func decodeFrames(path string) ([]video.Frame, error) {
	options := decode.Options{Rate: 1 / hop.Seconds(), Short: 224, Multiple: 32, MaxLong: 512}
	var frames []video.Frame
	err := decode.Each(context.Background(), path, options, func(f video.Frame) error {
		frames = append(frames, f)
		return nil
	})
	if err == nil && len(frames) == 0 {
		err = fmt.Errorf("%s has no frames", path)
	}
	return frames, err
}

// cache keeps decoded frames in a folder. With no folder it keeps nothing.
type cache struct{ dir string }

// get returns the frames that were kept under a name and a recipe, or else makes and keeps them.
func (c cache) get(name, recipe string, create func() ([]video.Frame, error)) ([]video.Frame, error) {
	if c.dir == "" {
		return create()
	}
	path := filepath.Join(c.dir, fmt.Sprintf("%s.%08x.gob", name, crc32.ChecksumIEEE([]byte(recipe))))
	frames, err := readFrames(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return frames, err
	}
	frames, err = create()
	if err != nil {
		return nil, err
	}
	return frames, writeFrames(path, frames)
}

func readFrames(path string) ([]video.Frame, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var frames []video.Frame
	err = gob.NewDecoder(file).Decode(&frames)
	return frames, errors.Join(err, file.Close())
}

// writeFrames renames a finished file into place, so that an interrupted run leaves no half of one.
func writeFrames(path string, frames []video.Frame) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "partial")
	if err != nil {
		return err
	}
	err = gob.NewEncoder(file).Encode(frames)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
