// Package localfile reads the small files that a user points the provider at, and refuses one that is far too large
// before it can exhaust memory.
package localfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Limit is a size in MiB.
type Limit uint64

const (
	// Small suits a certificate, a key, a kubeconfig, a file of Juju's client store and a charm's metadata.
	Small Limit = 4
	// KnownHosts leaves room for some hundred thousand hosts.
	KnownHosts Limit = 64
)

func (l Limit) bytes() uint64 { return uint64(l) << 20 }

// Check returns an error if a size in bytes is over the limit.
func (l Limit) Check(size uint64) error {
	if size > l.bytes() {
		return fmt.Errorf("it is larger than the limit of %d MiB", l)
	}
	return nil
}

// CheckText is Check for a file whose content Terraform has read.
func (l Limit) CheckText(text string) error { return l.Check(uint64(len(text))) }

// Read is os.ReadFile with a limit. It counts what it reads, since a pipe or a device has no size.
func (l Limit) Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, int64(l.bytes())+1))
	if err != nil {
		return nil, err
	}
	if err := l.Check(uint64(len(content))); err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return content, nil
}
