package install

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const usage = `Usage: terraform-provider-juju install [-dir FOLDER] [-force] [-for FOLDER]... [VERSION...]

Copies this program into a local mirror as the provider juju/juju, for Terraform
0.12 and later and for OpenTofu. Name each version that your configurations pin,
or let -for work it out. With neither, it installs %s.

`

const defaultDirAdvice = `
Terraform now takes juju/juju from this folder alone, so a plan that pins another
version needs that version installed too. If your CLI configuration has a
provider_installation block, name the folder in a filesystem_mirror there.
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
A plan that was initialised before holds another build's checksums in its
.terraform.lock.hcl. Delete the juju/juju block from that file, then run
"terraform init". If you use a plugin cache, first delete its juju/juju folder,
or Terraform may take the other build from there.
`

// Main runs the install command on the arguments that follow the word
// "install", and returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	asked, err := parseArgs(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if err != nil {
		return 2
	}
	versions, notes, err := asked.resolve()
	report := ""
	if err == nil {
		report, err = installSelf(asked.mirror, versions)
	}
	if err == nil {
		_, err = io.WriteString(stdout, notes+report)
	}
	if err == nil {
		return 0
	}
	if conflict := new(ConflictError); errors.As(err, &conflict) {
		err = fmt.Errorf("%w\nNothing was changed. Add -force to replace it, or choose another folder with -dir", err)
	}
	_, _ = fmt.Fprintf(stderr, "Cannot install the provider: %v.\n", err)
	return 1
}

// request is a command line.
type request struct {
	mirror            Mirror
	versions, folders []string
}

func parseArgs(args []string, stderr io.Writer) (r request, err error) {
	flags := flag.NewFlagSet("install", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&r.mirror.Dir, "dir", "", "the mirror's `folder` (default: Terraform's own, ~/.terraform.d/plugins)")
	flags.BoolVar(&r.mirror.Force, "force", false, "replace other builds that are installed at these versions")
	flags.Func("for", "install what the configuration in this `folder` and its modules need", func(dir string) error {
		r.folders = append(r.folders, dir)
		return nil
	})
	flags.Usage = func() {
		_, _ = fmt.Fprintf(stderr, usage, strings.Join(matchedVersions, ", "))
		flags.PrintDefaults()
	}
	// Options may follow versions, which the flag package alone does not allow.
	for err = flags.Parse(args); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		for _, version := range strings.Fields(strings.ReplaceAll(flags.Arg(0), ",", " ")) {
			r.addVersion(strings.TrimPrefix(version, "v"))
		}
	}
	return r, err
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

// defaultDir is the mirror that every version reads with no configuration.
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
