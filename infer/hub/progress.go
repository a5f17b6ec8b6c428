package hub

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// newMeter shows how much of f has been written to it, starting from have bytes: as a bar on a terminal, and
// as a few plain lines anywhere else.
func newMeter(w io.Writer, f File, have int64) io.WriteCloser {
	report(w, "Downloading %s (%s)", f.Name, megabytes(f.Size))
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return &logMeter{w, f, have}
	}
	bar := progressbar.NewOptions64(f.Size,
		progressbar.OptionSetWriter(w),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionFullWidth(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
	_ = bar.Set64(have)
	return barMeter{bar}
}

// barMeter keeps a terminal that has gone away from failing the download.
type barMeter struct{ bar *progressbar.ProgressBar }

func (m barMeter) Write(p []byte) (int, error) {
	_ = m.bar.Add(len(p))
	return len(p), nil
}

// Close leaves the line empty for whatever is printed next.
func (m barMeter) Close() error { return m.bar.Clear() }

// logMeter writes a line for each tenth of a file that takes long enough to wonder about.
type logMeter struct {
	w    io.Writer
	file File
	have int64
}

func (m *logMeter) Write(p []byte) (int, error) {
	const small = 1 << 20
	before := m.have * 10 / m.file.Size
	m.have += int64(len(p))
	if now := m.have * 10 / m.file.Size; now > before && m.file.Size > small {
		report(m.w, "Downloading %s: %d%%", m.file.Name, now*10)
	}
	return len(p), nil
}

func (*logMeter) Close() error { return nil }

func report(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(w, format+"\n", args...)
}

func megabytes(n int64) string { return fmt.Sprintf("%.1f MB", float64(n)/1e6) }
