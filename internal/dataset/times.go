package dataset

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

const maxTable = 64 << 20

// readTimes gives videos the spans and groups of a table whose columns are file, start, end and group.
func readTimes(file string, videos []Video) error {
	r, err := openTable(file)
	if err != nil {
		return err
	}
	var columns []string
	byName := index(videos)
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) && columns == nil {
			return fmt.Errorf("%s: no row names the columns: file, and start with end, or group, or all four", file)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		switch {
		case strings.Join(row, "") == "":
		case columns == nil:
			columns, err = header(row)
		case strings.Join(row[min(len(columns), len(row)):], "") != "":
			err = errors.New("there are more values than columns; put quotes round one that holds a comma")
		default:
			err = apply(byName, func(column string) string {
				if i := slices.Index(columns, column); i >= 0 && i < len(row) {
					return row[i]
				}
				return ""
			})
		}
		if line, _ := r.FieldPos(0); err != nil {
			return fmt.Errorf("%s:%d: %w", file, line, err)
		}
	}
}

// separator finds the comma, semicolon or tab beside the title of the file column.
var separator = regexp.MustCompile(`(?im)(?:^|[,;\t])[" ]*(?:file|video)(?:[ _]?name)?[" ]*(?:[,;\t]|$)`)

func openTable(file string) (*csv.Reader, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxTable+1))
	if len(data) > maxTable {
		err = fmt.Errorf("%s is larger than %d MiB", file, maxTable>>20)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	r := csv.NewReader(strings.NewReader(text))
	if around := separator.FindString(text); strings.ContainsAny(around, ",;\t") {
		r.Comma = rune(around[strings.IndexAny(around, ",;\t")])
	}
	r.FieldsPerRecord, r.TrimLeadingSpace = -1, r.Comma != '\t'
	return r, err
}

var columnName = regexp.MustCompile(`^(?:(?:file|video)(?:[ _]?name)?|(start|end)(?:[ _]?\(?(?:s|time|seconds)\)?)?|(group))$`)

// header returns no columns for a row that does not name them, such as a title.
func header(row []string) (columns []string, err error) {
	for _, title := range row {
		name := ""
		if m := columnName.FindStringSubmatch(strings.ToLower(title)); m != nil {
			if name = m[1] + m[2]; name == "" {
				name = "file"
			}
			if slices.Contains(columns, name) {
				return nil, fmt.Errorf("there are two %s columns", name)
			}
		}
		columns = append(columns, name)
	}
	has := func(name string) bool { return slices.Contains(columns, name) }
	if !has("file") || has("start") != has("end") || !has("start") && !has("group") {
		return nil, nil
	}
	return columns, nil
}

// index finds videos by their paths and by their bare names, in any case.
func index(videos []Video) map[string][]*Video {
	byName := map[string][]*Video{}
	for i, v := range videos {
		for _, name := range []string{strings.ToLower(v.Name), strings.ToLower(path.Base(v.Name))} {
			byName[name] = append(byName[name], &videos[i])
		}
	}
	return byName
}

func apply(byName map[string][]*Video, cell func(column string) string) error {
	name := cell("file")
	found := byName[strings.ToLower(norm.NFC.String(path.Clean(strings.ReplaceAll(name, `\`, "/"))))]
	switch {
	case len(found) == 0 && strings.ContainsRune(name, '\uFFFD'):
		return errors.New("this is not UTF-8 text; save it as CSV UTF-8")
	case len(found) == 0:
		return fmt.Errorf("there is no video %.200q; give its name, or its path from the folder", name)
	case len(found) > 1:
		return fmt.Errorf("several videos are called %q; give its path, such as %s", name, found[0].Name)
	}
	v := found[0]
	if group := cell("group"); group != "" {
		v.Group = strings.ToLower(group)
	}
	if cell("start")+cell("end") == "" {
		return nil
	}
	start, ok := parseTime(cell("start"))
	end, ok2 := parseTime(cell("end"))
	switch {
	case !ok || !ok2:
		return fmt.Errorf("start and end must be seconds, such as 3.5, or times, such as 1:03.5, not %.20q and %.20q", cell("start"), cell("end"))
	case end <= start:
		return errors.New("the end must be after the start")
	case v.Action == None:
		return fmt.Errorf("%s is ordinary footage, so it has no times; move it to its action's folder", v.Name)
	}
	v.Spans = append(v.Spans, Span{start, end})
	return nil
}

var clock = regexp.MustCompile(`^(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,7}(?:[.,]\d*)?(?:[eE][+-]?0?[0-4])?|[.,]\d+)(?: ?s)?$`)

func parseTime(s string) (time.Duration, bool) {
	parts, seconds := clock.FindStringSubmatch(s), 0.0
	if parts == nil {
		return 0, false
	}
	for _, part := range parts[1:] {
		n, _ := strconv.ParseFloat(strings.Replace(part, ",", ".", 1), 64) // 0 for a part left out
		seconds = 60*seconds + n
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond), true
}
