package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var variable = regexp.MustCompile(`^([A-Za-z_]\w*|file:[^}]+)}`)

// expand replaces each ${NAME} with that environment variable and each ${file:PATH} with that file, whose
// own text is left alone, and each $${ with ${. Any other $ stays, as passwords are full of them.
func expand(s, dir string) (string, error) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, "${")
		if out.Len()+len(before) > maxText {
			return "", fmt.Errorf("is longer than %d bytes", maxText)
		}
		if !found {
			return out.String() + before, nil
		}
		if strings.HasSuffix(before, "$") {
			out.WriteString(before + "{")
			s = after
			continue
		}
		name := variable.FindStringSubmatch(after)
		if name == nil {
			return "", errors.New("expected ${NAME}; write $${ for a plain ${")
		}
		setting, err := lookUp(name[1], dir)
		if err != nil {
			return "", err
		}
		out.WriteString(before + setting)
		s = after[len(name[0]):]
	}
}

func lookUp(name, dir string) (string, error) {
	if path, ok := strings.CutPrefix(name, "file:"); ok {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		text, err := readText(path)
		if err != nil { // not wrapped, or Load would take it for the configuration's own
			return "", errors.New("cannot read a secret: " + err.Error())
		}
		return strings.TrimRight(text, "\r\n"), nil
	}
	setting, ok := os.LookupEnv(name)
	if !ok {
		return "", fmt.Errorf("the environment variable %s is not set", name)
	}
	return setting, nil
}
