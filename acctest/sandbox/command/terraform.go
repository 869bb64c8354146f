package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-juju/juju/cli"
)

const lockFile = ".terraform.lock.hcl"

const mirrorConfig = `provider_installation {
  filesystem_mirror {
    path    = %s
    include = ["juju/juju"]
  }
  direct {
    exclude = ["juju/juju"]
  }
}
`

// TerraformTest is a command line that runs "terraform test" or "tofu test".
type TerraformTest struct {
	program string
	// dir is the module's folder.
	dir string
	// testDirectory is the option of that name, if it was given. The commands that fetch modules need it too.
	testDirectory []string
}

// AsTerraformTest returns nil for any other command.
func AsTerraformTest(args []string) *TerraformTest {
	if len(args) == 0 || !slices.Contains([]string{"terraform", "tofu"}, filepath.Base(args[0])) {
		return nil
	}
	test, rest := &TerraformTest{program: args[0], dir: "."}, args[1:]
	if len(rest) > 0 {
		if dir, ok := strings.CutPrefix(rest[0], "-chdir="); ok {
			test.dir, rest = dir, rest[1:]
		}
	}
	if len(rest) == 0 || rest[0] != "test" {
		return nil
	}
	for i, arg := range rest {
		switch name, _, joined := strings.Cut(strings.TrimLeft(arg, "-"), "="); {
		case name != "test-directory":
		case joined:
			test.testDirectory = rest[i : i+1]
		default:
			test.testDirectory = rest[i:min(i+2, len(rest))]
		}
	}
	return test
}

// Initialised reports whether "terraform init" has installed providers for the module.
func (t *TerraformTest) Initialised() bool {
	data := cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")
	if !filepath.IsAbs(data) {
		data = filepath.Join(t.dir, data)
	}
	_, err := os.Stat(filepath.Join(data, "providers"))
	return err == nil
}

// Init initialises the module, with Terraform's data in the empty folder work. If provider names a binary, that is
// juju/juju. Init returns the variable that leads Terraform to the data, and a function that leaves the module's folder
// as it was found.
func (t *TerraformTest) Init(ctx context.Context, provider, work string, log io.Writer) (variable string, undo func(), err error) {
	variable, undo = "TF_DATA_DIR="+filepath.Join(work, "data"), func() {}
	lock := filepath.Join(t.dir, lockFile)
	if _, err := os.Lstat(lock); errors.Is(err, fs.ErrNotExist) {
		// It would hold the checksum of this build of the provider, and so refuse the next.
		undo = func() { _ = os.Remove(lock) }
	}
	env := []string{variable}
	_, _ = fmt.Fprintf(log, "Initialising the module with %s\n", cmp.Or(provider, "the juju/juju that "+t.program+" finds by itself"))
	if provider != "" {
		config, err := t.mirror(ctx, provider, work, env)
		if err != nil {
			return "", nil, err
		}
		// A plugin cache would keep this build under the name of Canonical's, or supply theirs.
		env = append(env, "TF_CLI_CONFIG_FILE="+config, "TF_PLUGIN_CACHE_DIR=")
	}
	if err := t.terraform(ctx, env, "init", "-backend=false", "-input=false"); err != nil {
		undo()
		if provider != "" && strings.Contains(err.Error(), "checksum") {
			err = fmt.Errorf("%w\n\nIf %s has the checksums of another build of juju/juju, delete its block for that provider", err, lock)
		}
		return "", nil, err
	}
	return variable, undo, nil
}

// mirror installs the provider in work, and returns a CLI configuration that takes it from there.
func (t *TerraformTest) mirror(ctx context.Context, provider, work string, env []string) (config string, err error) {
	mirror, config := filepath.Join(work, "mirror"), filepath.Join(work, "cli.tfrc")
	// The modules come first, since their constraints decide the version.
	if err := t.terraform(ctx, env, "get"); err != nil {
		return "", err
	}
	// The usual versions are for the modules that only the tests call, which -for does not see.
	for _, which := range [][]string{{"-for", t.dir}, nil} {
		if err := quietly(ctx, env, slices.Concat([]string{provider, "install", "-dir", mirror}, which)); err != nil {
			return "", err
		}
	}
	return config, os.WriteFile(config, fmt.Appendf(nil, mirrorConfig, hclwrite.TokensForValue(cty.StringVal(mirror)).Bytes()), 0o600)
}

func (t *TerraformTest) terraform(ctx context.Context, env []string, args ...string) error {
	return quietly(ctx, env, slices.Concat([]string{t.program, "-chdir=" + t.dir}, args, []string{"-no-color"}, t.testDirectory))
}

// quietly runs a command, and returns its output only in an error.
func quietly(ctx context.Context, env, args []string) error {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.WaitDelay = append(os.Environ(), env...), killDelay
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n\n%s", strings.Join(args, " "), err, bytes.TrimSpace(output))
	}
	return nil
}

// ProviderIn returns the provider's binary in a folder, under the name that a release or a build gives it, or "" if there is none.
func ProviderIn(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var found []string
	for _, entry := range entries {
		if entry.Name() == cli.Provider || strings.HasPrefix(entry.Name(), cli.Provider+"_v") {
			if path, err := exec.LookPath(filepath.Join(dir, entry.Name())); err == nil {
				found = append(found, path)
			}
		}
	}
	if len(found) > 1 {
		return "", fmt.Errorf("there are several providers beside the sandbox; name one with -provider: %s", strings.Join(found, ", "))
	}
	return cmp.Or(found...), nil
}
