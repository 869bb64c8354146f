package sshhost

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

func hostKey(t *testing.T, seed byte) ssh.PublicKey {
	key, err := ssh.NewPublicKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)).Public())
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestKnownHosts_skipsBadLines(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	const address = "127.0.0.1:2222"
	known, other, path := hostKey(t, 1), hostKey(t, 2), knownHostsPath()
	otherText := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(other)))
	content := strings.Join([]string{
		"\ufeff# saved on Windows", "half-a-line", "|1|no hash " + otherText, "a ssh-ed25519 " + strings.Repeat("A", 1<<17),
		knownhosts.Line([]string{address}, known), "@unknown a " + otherText, "<<<<<<< HEAD",
	}, "\r\n")
	if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	verify, err := knownHosts(address, &ssh.ClientConfig{})
	if err != nil {
		t.Fatal(err)
	}
	if err := verify(address, &net.TCPAddr{}, known); err != nil {
		t.Errorf("the key on record is refused: %v", err)
	}
	if err := verify(address, &net.TCPAddr{}, other); err == nil || !strings.HasSuffix(err.Error(), "line 5 of "+path) {
		t.Errorf("the error for another key is %v, want one that names line 5 of %s", err, path)
	}

	if err := os.Truncate(path, 1<<30); err != nil {
		t.Fatal(err)
	}
	if _, err := knownHosts(address, &ssh.ClientConfig{}); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("the error for a huge file is %v", err)
	}
}

func TestKnownHosts_homeIsNoFolder(t *testing.T) {
	t.Setenv("HOME", os.DevNull)
	if _, err := knownHosts("127.0.0.1:2222", &ssh.ClientConfig{}); err != nil {
		t.Errorf("a user without known hosts gets the error %v", err)
	}
}
