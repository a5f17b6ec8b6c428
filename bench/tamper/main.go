// Command tamper measures the tamper detector on folders of videos from fixed cameras.
//
//	go run ./bench/tamper [flags] FOLDER...
//
// It loops every video and counts false reports. Then it alters a few of the videos with FFmpeg,
// by tampering and by harmless changes, and counts what is found and how soon.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "tamper:", err)
		os.Exit(1)
	}
}

func run() error {
	loop := flag.Bool("loop", true, "loop every video as it is, and count false reports")
	scenes := flag.Int("scenes", 6, "how many of the videos to alter, evenly spread; 0 for none")
	only := flag.String("only", "", "a regular expression for the names of the alterations to try")
	cacheDir := flag.String("cache", "", "a folder that keeps decoded frames for the next run (gigabytes)")
	flag.Parse()

	pattern, err := regexp.Compile(*only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	paths, err := findVideos(flag.Args())
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return errors.New("no videos; usage: go run ./bench/tamper [flags] FOLDER")
	}
	frames := cache{dir: *cacheDir}
	if *loop {
		if err := measureLoops(frames, paths); err != nil {
			return err
		}
	}
	if *scenes <= 0 {
		return nil
	}
	return measureAlterations(frames, spread(paths, *scenes), pattern)
}

// findVideos lists the videos in and below some folders. A video's own path will do for a folder.
func findVideos(folders []string) ([]string, error) {
	extensions := []string{".avi", ".mkv", ".mov", ".mp4", ".mpg", ".ts", ".webm"}
	var paths []string
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) {
				paths = append(paths, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// spread picks up to n paths at even steps.
func spread(paths []string, n int) []string {
	n = min(n, len(paths))
	picked := make([]string, n)
	for i := range picked {
		picked[i] = paths[(2*i+1)*len(paths)/(2*n)]
	}
	return picked
}
