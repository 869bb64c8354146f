package clientstore

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestHugeFilesAreRefused(t *testing.T) {
	dir := filepath.Dir(storeWith(t, ""))
	for name, read := range map[string]func() error{
		"controllers.yaml": func() error { _, err := ReadControllers(); return err },
		"accounts.yaml":    func() error { _, err := ReadAccount("a"); return err },
		"credentials.yaml": func() error { _, err := GetCredential("a", "b"); return err },
		"cookies.json":     func() error { _, err := ReadCookies(filepath.Join(dir, "cookies.json")); return err },
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 1<<30)); err != nil {
			t.Fatal(err)
		}
		if err := read(); err == nil || !strings.Contains(err.Error(), path+": it is larger than the limit of 4 MiB") {
			t.Errorf("the error for %s is %v", name, err)
		}
	}
}

func TestCredentials_neverOutgrowTheLimit(t *testing.T) {
	storeWith(t, "")
	err := AddCredential(t.Context(), "a", "b", Credential{"userpass", map[string]string{"password": strings.Repeat("x", 4<<20)}})
	if err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") {
		t.Errorf("the error is %v, want one that states the limit", err)
	}
	if _, err := GetCredential("a", "b"); !errors.Is(err, ErrNotFound) {
		t.Errorf("reading the credential gives %v, want %v", err, ErrNotFound)
	}
}
