package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// folderFormat changes whenever an older program would misread the data folder.
const folderFormat = "1"

// ErrFolderInUse is wrapped by the error of [Open] when another process has the data folder.
var ErrFolderInUse = errors.New("is in use by another tubelet")

// claimFolder makes dir if need be, locks it and checks its format. The system
// releases the lock when the process dies.
func claimFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, unusableFolder(dir, err)
	}
	// A folder with other contents, such as a home, keeps its mode. What goes
	// into it is private in either case.
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
		_ = os.Chmod(dir, 0o700) // a mounted volume may be writable yet not ours
	}
	lock := flock.New(filepath.Join(dir, "lock"), flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, unusableFolder(dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("data folder %s %w: stop that one, or choose another folder with --data", dir, ErrFolderInUse)
	}
	if err := checkFormat(dir); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return lock, nil
}

func checkFormat(dir string) error {
	path := filepath.Join(dir, "format")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return unusableFolder(dir, err)
	}
	switch format := strings.TrimSpace(string(text)); format {
	case folderFormat:
	case "": // new, or cut off while it was being made
		if err := os.WriteFile(path, []byte(folderFormat+"\n"), 0o600); err != nil {
			return unusableFolder(dir, err)
		}
	default:
		return fmt.Errorf("data folder %s has format %.20q and this tubelet reads %q: upgrade, or choose another folder with --data", dir, format, folderFormat)
	}
	return nil
}

func unusableFolder(dir string, err error) error {
	return fmt.Errorf("cannot use data folder %s (%w): fix that, or choose another folder with --data", dir, err)
}
