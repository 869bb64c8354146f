package localfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, make([]byte, 4<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	if content, err := Small.Read(path); err != nil || len(content) != 4<<20 {
		t.Errorf("a file at the limit gave %d bytes and the error %v", len(content), err)
	}
	if err := os.Truncate(path, 4<<20+1); err != nil {
		t.Fatal(err)
	}
	want := "read " + path + ": it is larger than the limit of 4 MiB"
	if _, err := Small.Read(path); err == nil || err.Error() != want {
		t.Errorf("the error is %v, want %q", err, want)
	}
}
