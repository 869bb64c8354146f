// Package terraform runs a real Terraform or OpenTofu with a provider binary
// from a private mirror. It serves tests and programs alike.
package terraform

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"

	"github.com/hashicorp/go-version"

	"terraform-provider-juju/acctest/scratch"
	"terraform-provider-juju/juju/install"
)

const (
	dataDir  = ".terraform"
	lockFile = ".terraform.lock.hcl"
	// RequirementsFile is the file of a bare workspace that names the provider.
	RequirementsFile = "requirements.tf"
)

const requirements = `terraform {
  required_providers {
    juju = { source = "juju/juju" }
  }
}
`

// legacyRequirements does the same for Terraform 0.12, which has no sources.
const legacyRequirements = `terraform {
  required_providers {
    juju = ">= 0"
  }
}
`

var (
	versionLine = regexp.MustCompile(`(?m)^(Terraform|OpenTofu) v(\S+)`)
	lockHashes  = regexp.MustCompile(`(?s)hashes = \[.*?\]`)
)

// Options says which programs a Tool runs.
type Options struct {
	// Binary is terraform or tofu, as a path or a name on the PATH.
	Binary string
	// Provider is the provider's binary.
	Provider string
	// Versions are those that the provider is installed at; the default is
	// install.DefaultVersion.
	Versions []string
}

// Tool is one Terraform binary with one provider binary.
type Tool struct {
	// Name is "Terraform" or "OpenTofu".
	Name    string
	Version *version.Version

	binary    string
	dir       string
	removeDir func() error
	mirror    install.Mirror
	// template returns an initialised folder that bare workspaces are copied from.
	template func() (string, error)
}

// NewTool builds the mirror in a temporary folder, which Close removes.
func NewTool(ctx context.Context, options Options) (*Tool, error) {
	binary, err := exec.LookPath(options.Binary)
	if err != nil {
		return nil, fmt.Errorf("finding Terraform: %w", err)
	}
	t := &Tool{}
	if t.binary, err = filepath.Abs(binary); err != nil {
		return nil, err
	}
	if t.dir, t.removeDir, err = scratch.Folder("juju-terraform-"); err != nil {
		return nil, err
	}
	t.mirror.Dir = filepath.Join(t.dir, "mirror")
	t.template = sync.OnceValues(func() (string, error) { return t.makeTemplate(context.WithoutCancel(ctx)) })
	if len(options.Versions) == 0 {
		options.Versions = []string{install.DefaultVersion}
	}
	if _, err = t.mirror.Install(options.Provider, options.Versions...); err == nil {
		err = t.identify(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Tool) identify(ctx context.Context) error {
	w, err := t.newWorkspace()
	if err != nil {
		return err
	}
	result, err := w.Succeed(ctx, "version")
	if err != nil {
		return err
	}
	match := versionLine.FindStringSubmatch(result.Raw)
	if match == nil {
		return fmt.Errorf("%s is neither Terraform nor OpenTofu: it says %q", t.binary, result.Output)
	}
	t.Name = match[1]
	t.Version, err = version.NewVersion(match[2])
	return err
}

// String returns the name and version.
func (t *Tool) String() string { return t.Name + " " + t.Version.String() }

// AtLeast reports whether the version is that one, such as "1.5", or later.
func (t *Tool) AtLeast(minimum string) bool {
	return t.Version.Core().GreaterThanOrEqual(version.Must(version.NewVersion(minimum)))
}

// Requirements is the block that tells this version where the provider is from.
// Every module needs it.
func (t *Tool) Requirements() string {
	if t.AtLeast("0.13") {
		return requirements
	}
	return legacyRequirements
}

// Close removes the mirror and every workspace.
func (t *Tool) Close() error { return t.removeDir() }

// Bare returns an initialised workspace that holds only RequirementsFile. It
// runs no command, except the first time.
func (t *Tool) Bare() (*Workspace, error) {
	template, err := t.template()
	if err != nil {
		return nil, err
	}
	w, err := t.newWorkspace()
	if err != nil {
		return nil, err
	}
	return w, os.CopyFS(w.Dir, os.DirFS(template))
}

// Copy returns an initialised workspace with a copy of the plan in dir, less any
// state. Nothing is ever written to dir.
func (t *Tool) Copy(ctx context.Context, dir string) (*Workspace, error) {
	w, err := t.newWorkspace()
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(w.Dir, os.DirFS(dir)); err != nil {
		return nil, err
	}
	for _, name := range []string{dataDir, lockFile, stateFile, stateFile + ".backup"} {
		if err := os.RemoveAll(w.Path(name)); err != nil {
			return nil, err
		}
	}
	return w, w.Init(ctx)
}

func (t *Tool) makeTemplate(ctx context.Context) (string, error) {
	w, err := t.newWorkspace()
	if err != nil {
		return "", err
	}
	if err := w.WriteFile(RequirementsFile, t.Requirements()); err != nil {
		return "", err
	}
	if err := w.Init(ctx); err != nil {
		return "", err
	}
	return w.Dir, w.SkipChecksums()
}

// Init runs "terraform init" against the mirror.
func (w *Workspace) Init(ctx context.Context) error {
	_, err := w.Succeed(ctx, "init")
	return err
}

// SkipChecksums takes the checksums out of the lock file. With them Terraform
// hashes the provider's large binary in every command, as it does for users.
func (w *Workspace) SkipChecksums() error {
	locks, err := os.ReadFile(w.Path(lockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // Lock files came with Terraform 0.14.
	}
	if err != nil {
		return err
	}
	return w.WriteFile(lockFile, lockHashes.ReplaceAllString(string(locks), ""))
}

// initArgs keep "terraform init" from looking anywhere but in the mirror.
func (t *Tool) initArgs() string {
	dir := t.mirror.Dir
	if t.Version != nil && !t.AtLeast("0.13") {
		dir = t.mirror.LegacyDir()
	}
	return "-plugin-dir=" + strconv.Quote(dir)
}
