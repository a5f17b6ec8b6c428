package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func read(t testing.TB, table string) (string, error) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"fall/a.mp4": "", "fall/kitchen/cafe\u0301.mp4": "", "fall/.DS_Store": "", "fall/Thumbs.db": "", "None/a.mp4": "", "notes.txt": "", "Times.CSV": table,
	} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	videos, err := Read(dir, "")
	var lines []string
	for _, v := range videos {
		lines = append(lines, fmt.Sprint(v.Name, " ", v.Action, " ", v.Group, v.Spans))
	}
	return strings.Join(lines, "; "), err
}

const clean = "file,start,end,group\nfall/a.mp4,1.5,63,\nfall/a.mp4,70,3601,\ncafé.mp4,,,\nnone/a.mp4,,,hall\n"

func TestTablesAsSpreadsheetsSaveThem(t *testing.T) {
	const want = "None/a.mp4 none hall[]; fall/a.mp4 fall [{1.5s 1m3s} {1m10s 1h0m1s}]; fall/kitchen/café.mp4 fall kitchen[]"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	for _, table := range []string{
		clean, wide, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		"Falls, in May\nsep=;\nEnd (s);File Name;Notes;Start (s);Group\n1:03;fall\\A.mp4;x;1,5\n;;;;\n\n1:00:01;./fall/a.mp4;;00:01:10,0\n;None/a.mp4;;;Hall",
		`"file", "start", "end", "group",,` + "\n" + `"fall/a.mp4", "1,5", 63 s` + "\nfall/a.mp4 , 70, 3601.,,,\nnone/a.mp4,,, hall",
	} {
		if got, err := read(t, table); got != want || err != nil {
			t.Errorf("%q\ngot %s, %v", table, got, err)
		}
	}
}

func TestBadTablesNameTheLine(t *testing.T) {
	for table, want := range map[string]string{
		"fall/a.mp4,1,2":                       "no row names the columns",
		"file,start,end\nb.mp4,1,2":            `:2: there is no video "b.mp4"`,
		"file,start,end\na.mp4,1,2":            ":2: several videos",
		"file,start,end\ncaf\xe9.mp4,1,2":      ":2: this is not UTF-8",
		"file,start,end\n\nfall/a.mp4,3,2":     ":3: the end must be after",
		"file,start,end\nfall/a.mp4,-1,2":      ":2: start and end must be",
		"file,start,end\nfall/a.mp4,1,5,2,5":   ":2: there are more values",
		"file,start,end\nnone/a.mp4,1,2":       ":2: None/a.mp4 is ordinary",
		"file,start,end\n\"fall/a.mp4,1,2\n,,": "line 2",
	} {
		if _, err := read(t, table); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", table, err, want)
		}
	}
}

func FuzzTimes(f *testing.F) {
	f.Add(clean)
	f.Fuzz(func(t *testing.T, table string) {
		if got, _ := read(t, table); strings.Contains(got, "{-") {
			t.Errorf("a negative time: %s", got)
		}
	})
}
