package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

var variable = regexp.MustCompile(`^([A-Za-z_]\w*)}`)

// expand replaces each ${NAME} with that environment variable, whose own text is left alone, and each $${
// with ${. Any other $ stays, as passwords are full of them.
func expand(s string) (string, error) {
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
		setting, ok := os.LookupEnv(name[1])
		if !ok {
			return "", fmt.Errorf("the environment variable %s is not set", name[1])
		}
		out.WriteString(before + setting)
		s = after[len(name[0]):]
	}
}
