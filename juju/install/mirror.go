// Package install puts the provider's binary into a local mirror, where
// Terraform and OpenTofu find it as juju/juju.
package install

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"terraform-provider-juju/juju/cli"
)

const (
	binaryName = cli.Provider
	platform   = runtime.GOOS + "_" + runtime.GOARCH
)

// defaultHosts are what Terraform and OpenTofu put before the source "juju/juju".
var defaultHosts = []string{"registry.terraform.io", "registry.opentofu.org"}

var versionPattern = regexp.MustCompile(`^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$`)

// Mirror is a folder of providers.
type Mirror struct {
	Dir string
	// Force replaces other builds that hold the same versions.
	Force bool
}

// ConflictError lists the other builds that stopped an installation.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return "another build of the provider is installed:\n  " + strings.Join(e.Paths, "\n  ")
}

// LegacyDir is the folder that Terraform 0.12 reads. Later versions read Dir.
func (m Mirror) LegacyDir() string { return filepath.Join(m.Dir, platform) }

// Install copies binary into the mirror at each version, and returns the other
// builds that it replaced. On a ConflictError nothing has been changed.
func (m Mirror) Install(binary string, versions ...string) (replaced []string, err error) {
	var targets, present []string
	for _, version := range versions {
		if !versionPattern.MatchString(version) {
			return nil, fmt.Errorf("%q is not a version: give three numbers, such as %s", version, DefaultVersion)
		}
		found, err := m.builds(version)
		if err != nil {
			return nil, err
		}
		targets, present = append(targets, m.targets(version)...), append(present, found...)
	}
	same, others, err := compare(binary, present)
	if err != nil {
		return nil, err
	}
	if len(others) > 0 && !m.Force {
		return nil, &ConflictError{Paths: others}
	}
	if err := placeAll(binary, without(targets, same)); err != nil {
		return nil, err
	}
	for _, path := range without(others, targets) {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return others, nil
}

func without(paths, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(unwanted, path) })
}

func fileName(version string) string {
	if runtime.GOOS == "windows" {
		return binaryName + "_v" + version + ".exe"
	}
	return binaryName + "_v" + version
}

func (m Mirror) providerDir(host string) string { return filepath.Join(m.Dir, host, "juju", "juju") }

func (m Mirror) targets(version string) []string {
	paths := []string{filepath.Join(m.LegacyDir(), fileName(version))}
	for _, host := range defaultHosts {
		paths = append(paths, filepath.Join(m.providerDir(host), version, platform, fileName(version)))
	}
	return paths
}

// builds lists the files that Terraform might run as that version, whatever
// their exact names, and the archives that it might unpack instead.
func (m Mirror) builds(version string) ([]string, error) {
	legacy := binaryName + "_v" + version
	searches := map[string]func(name string) bool{
		m.LegacyDir(): func(name string) bool { return name == fileName(version) || strings.HasPrefix(name, legacy+"_") },
	}
	for _, host := range defaultHosts {
		dir := m.providerDir(host)
		searches[dir] = func(name string) bool { return name == binaryName+"_"+version+"_"+platform+".zip" }
		searches[filepath.Join(dir, version, platform)] = func(name string) bool { return strings.HasPrefix(name, binaryName) }
	}
	var paths []string
	for dir, matches := range searches {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if matches(entry.Name()) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	slices.Sort(paths)
	return paths, nil
}

// compare sorts paths into copies of binary and other files.
func compare(binary string, paths []string) (same, others []string, err error) {
	if len(paths) == 0 {
		return nil, nil, nil
	}
	want, err := checksum(binary)
	if err != nil {
		return nil, nil, err
	}
	for _, path := range paths {
		if got, err := checksum(path); err == nil && got == want {
			same = append(same, path)
		} else {
			others = append(others, path)
		}
	}
	return same, others, nil
}

func checksum(path string) (string, error) {
	hash := sha256.New()
	err := readInto(hash, path)
	return string(hash.Sum(nil)), err
}

func readInto(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}

// placeAll makes one copy, since the binary is large, and links the rest to it.
func placeAll(binary string, targets []string) error {
	for i, target := range targets {
		err := place(target, func(path string) error {
			if i > 0 && os.Link(targets[0], path) == nil {
				return nil
			}
			return copyExecutable(binary, path)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// place renames a finished file to target, so Terraform never sees half of one
// and a copy that is running is not disturbed.
func place(target string, write func(path string) error) (err error) {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(target), ".install-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	staged := filepath.Join(staging, "provider")
	if err := write(staged); err != nil {
		return err
	}
	return os.Rename(staged, target)
}

func copyExecutable(from, to string) error {
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	return errors.Join(readInto(file, from), file.Close())
}
