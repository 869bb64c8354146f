package sshhost

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/localfile"
)

// knownHostsPath returns "" for a user without a home.
func knownHostsPath() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".ssh", "known_hosts")
}

// readKnownHosts skips each line that does not parse, as OpenSSH does. The knownhosts package gives up at the first
// such line and reads only files, so it gets a copy in which those lines are blank and the others keep their numbers.
func readKnownHosts(path string) (ssh.HostKeyCallback, error) {
	if _, err := os.Stat(path); err != nil { // a service's home may also be closed to it, or be no folder
		return knownhosts.New()
	}
	content, err := localfile.KnownHosts.Read(path)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "known-hosts")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scratch, lines := filepath.Join(dir, "copy"), strings.Split(canon.FileText(content), "\n")
	if err := errors.Join(blankBadLines(scratch, lines), writeLines(scratch, lines)); err != nil {
		return nil, err
	}
	return knownhosts.New(scratch)
}

// blankBadLines halves the lines until it has found each one that the package refuses.
func blankBadLines(scratch string, lines []string) error {
	if err := writeLines(scratch, lines); err != nil {
		return err
	}
	_, err := knownhosts.New(scratch)
	if _, unreadable := errors.AsType[*fs.PathError](err); err == nil || unreadable {
		return err
	}
	if len(lines) == 1 {
		lines[0] = ""
		return nil
	}
	return errors.Join(blankBadLines(scratch, lines[:len(lines)/2]), blankBadLines(scratch, lines[len(lines)/2:]))
}

func writeLines(path string, lines []string) error {
	return os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600)
}
