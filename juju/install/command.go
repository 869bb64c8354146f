package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"terraform-provider-juju/juju/cli"
)

var usage = `Usage: terraform-provider-juju install [-dir DIR] [-force] [-for DIR]... [VERSION...]

Copies this program into a filesystem mirror as the provider juju/juju, for Terraform
0.12 and later and for OpenTofu. A VERSION is the one under which Terraform finds it:
name each that your configurations require, or let -for work them out.
With neither, it installs ` + strings.Join(matchedVersions, ", ") + `.

  -for DIR  install the version that the configuration in this folder and its modules
            require; can be repeated. The limit is 64 MiB for each file
  -dir DIR  the mirror's folder; the default is Terraform's own, ~/.terraform.d/plugins
            (%APPDATA%\terraform.d\plugins on Windows)
  -force    replace other builds that are installed at these versions

Exits with 0 if it installed the provider, 1 if it did not, and 2 for a wrong command line.
`

const defaultDirAdvice = `
Terraform now looks for juju/juju only in this folder, so a configuration that
requires another version needs that version installed too: see "install -help".
If your CLI configuration has a provider_installation block, name the folder in
a filesystem_mirror there.
`

const otherDirAdvice = `
To use it, put this in your CLI configuration (~/.terraformrc or ~/.tofurc):

  provider_installation {
    filesystem_mirror {
      path    = %q
      include = ["juju/juju"]
    }
    direct {
      exclude = ["juju/juju"]
    }
  }

Terraform 0.12 takes it as an option instead: terraform init -plugin-dir=%s
`

const lockFileAdvice = `
If you ran "terraform init" before, .terraform.lock.hcl has the checksums of
another build. Delete its juju/juju block, and run "terraform init" again. If you
use a plugin cache, first delete the juju/juju folder there too.
`

// request is a command line.
type request struct {
	mirror            Mirror
	versions, folders []string
}

// Main runs the subcommand with the arguments that follow its name, and returns the exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	var r request
	command := cli.New(cli.Provider, usage, stdout, stderr)
	command.Flags.StringVar(&r.mirror.Dir, "dir", "", "")
	command.Flags.BoolVar(&r.mirror.Force, "force", false, "")
	command.Repeatable(&r.folders, "for")
	return command.Run(args, func(ctx context.Context, args []string) error {
		for _, version := range strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " ")) {
			r.addVersion(strings.TrimPrefix(version, "v"))
		}
		return r.run(ctx, stdout)
	})
}

func (r *request) run(ctx context.Context, stdout io.Writer) error {
	versions, notes, err := r.resolve()
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errors.New("interrupted; nothing was installed")
	}
	report, err := installSelf(r.mirror, versions)
	if errors.As(err, new(*ConflictError)) {
		return fmt.Errorf("%w\nNothing was changed. Replace it with -force (FORCE=1 for make), or choose another folder with -dir", err)
	}
	if err != nil {
		return fmt.Errorf("installing the provider: %w", err)
	}
	_, err = io.WriteString(stdout, notes+report)
	return err
}

func (r *request) addVersion(version string) {
	if !slices.Contains(r.versions, version) {
		r.versions = append(r.versions, version)
	}
}

// resolve returns every version to install, and what to tell the user of those that the folders need.
func (r *request) resolve() (versions []string, notes string, err error) {
	for _, dir := range r.folders {
		configurations, err := readConfigurations(dir)
		if err != nil {
			return nil, "", err
		}
		for _, c := range configurations {
			version, why, err := c.chooseVersion()
			if err != nil {
				return nil, "", err
			}
			if c.tofuFiles > 0 {
				why = "With OpenTofu, " + why
			}
			r.addVersion(version)
			notes += why + "\n"
		}
	}
	if len(r.versions) == 0 {
		return matchedVersions, "", nil
	}
	return r.versions, notes, nil
}

// installSelf installs the running program and returns what to tell the user.
func installSelf(mirror Mirror, versions []string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	advice := defaultDirAdvice
	if mirror.Dir == "" {
		mirror.Dir, err = defaultDir()
	} else {
		mirror.Dir, err = filepath.Abs(mirror.Dir)
		advice = fmt.Sprintf(otherDirAdvice, mirror.Dir, mirror.LegacyDir())
	}
	if err != nil {
		return "", err
	}
	replaced, err := mirror.Install(self, versions...)
	if err != nil {
		return "", err
	}
	var report strings.Builder
	for _, path := range replaced {
		fmt.Fprintf(&report, "Replaced %s\n", path)
	}
	fmt.Fprintf(&report, "Installed juju/juju %s in %s\n", strings.Join(versions, ", "), mirror.Dir)
	return report.String() + advice + lockFileAdvice, nil
}

// defaultDir is the mirror that every version of Terraform reads with no CLI configuration.
func defaultDir() (string, error) {
	base, name := os.UserHomeDir, ".terraform.d"
	if runtime.GOOS == "windows" {
		base, name = os.UserConfigDir, "terraform.d"
	}
	dir, err := base()
	if err != nil {
		return "", fmt.Errorf("%w; name a folder with -dir", err)
	}
	return filepath.Join(dir, name, "plugins"), nil
}
