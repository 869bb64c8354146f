package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclparse"

	"terraform-provider-juju/juju/client/localfile"
)

const (
	lockFileName = ".terraform.lock.hcl"
	// fileLimit leaves room for a configuration that a program has generated.
	fileLimit localfile.Limit = 64
)

// requirement is one version constraint on this provider, and the place that states it.
type requirement struct{ constraint, place string }

// configuration is what a root module, and the modules that it calls, ask of this provider.
type configuration struct {
	dir        string
	asOpenTofu bool
	// tofuFiles counts the files that Terraform would not have read.
	tofuFiles    int
	requirements []requirement
	// pinned is the version in the lock file, or "".
	pinned string
	// unseen describes the modules that Terraform has not fetched.
	unseen []string

	// fetched has the folder of each module that Terraform has fetched, by its path of names, such as "cos.grafana".
	fetched map[string]string
	// visiting has the folders of the modules that lead to the one that is being read.
	visiting []fs.FileInfo
}

var errNoFiles = errors.New("has no .tf or .tf.json file, and no .tofu or .tofu.json file")

// readConfigurations returns the folder as Terraform reads it, if it can, and as OpenTofu does, if that differs.
func readConfigurations(dir string) ([]*configuration, error) {
	tofu, err := readConfiguration(dir, true)
	if err != nil || tofu.tofuFiles == 0 {
		return []*configuration{tofu}, err
	}
	terraform, err := readConfiguration(dir, false)
	if errors.Is(err, errNoFiles) {
		return []*configuration{tofu}, nil
	}
	return []*configuration{terraform, tofu}, err
}

func readConfiguration(dir string, asOpenTofu bool) (*configuration, error) {
	c := &configuration{dir: dir, asOpenTofu: asOpenTofu}
	if err := c.readManifest(); err != nil {
		return nil, err
	}
	if err := c.readModule(dir, ""); err != nil {
		return nil, err
	}
	return c, c.readLockFile()
}

// readManifest reads the list of modules that "terraform get" and "terraform init" keep.
func (c *configuration) readManifest() error {
	path := c.resolve(filepath.Join(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"), "modules", "modules.json"))
	content, err := fileLimit.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var manifest struct{ Modules []struct{ Key, Dir string } }
	if err := json.Unmarshal(content, &manifest); err != nil {
		return fmt.Errorf(`%s: %w; "terraform get" writes it again once it is deleted`, path, err)
	}
	c.fetched = map[string]string{}
	for _, module := range manifest.Modules {
		c.fetched[module.Key] = c.resolve(filepath.FromSlash(module.Dir))
	}
	return nil
}

func (c *configuration) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.dir, path)
}

func (c *configuration) readModule(dir, key string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(c.visiting, func(caller fs.FileInfo) bool { return os.SameFile(caller, info) }) {
		return fmt.Errorf("the module in %s calls itself", dir)
	}
	c.visiting = append(c.visiting, info)
	defer func() { c.visiting = c.visiting[:len(c.visiting)-1] }()

	module, err := parseModule(dir, c.asOpenTofu)
	if err != nil {
		return err
	}
	if module.files == 0 && key == "" {
		return fmt.Errorf("%s %w", dir, errNoFiles)
	}
	c.tofuFiles += module.tofuFiles
	for _, found := range module.requirements() {
		if !slices.Contains(c.requirements, found) {
			c.requirements = append(c.requirements, found)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(module.calls)) {
		source, childKey := module.calls[name], strings.TrimPrefix(key+"."+name, ".")
		childDir, isFetched := c.fetched[childKey]
		if local := strings.ReplaceAll(source, `\`, "/"); strings.HasPrefix(local, "./") || strings.HasPrefix(local, "../") {
			childDir = filepath.Join(dir, local)
		} else if _, err := os.Stat(childDir); !isFetched || errors.Is(err, fs.ErrNotExist) {
			// The source is not shown, since a URL may hold a password.
			c.unseen = append(c.unseen, "module."+strings.ReplaceAll(childKey, ".", ".module."))
			continue
		}
		if err := c.readModule(childDir, childKey); err != nil {
			return fmt.Errorf("module %q: %w", name, err)
		}
	}
	return nil
}

func (c *configuration) readLockFile() error {
	path := filepath.Join(c.dir, lockFileName)
	content, err := fileLimit.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var locks struct {
		Providers []struct {
			Source  string   `hcl:"source,label"`
			Version string   `hcl:"version"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
		Rest hcl.Body `hcl:",remain"`
	}
	file, diagnostics := hclparse.NewParser().ParseHCL(content, path)
	if !diagnostics.HasErrors() {
		diagnostics = gohcl.DecodeBody(file.Body, nil, &locks)
	}
	for _, provider := range locks.Providers {
		if isOurSource(provider.Source) {
			c.pinned = provider.Version
		}
	}
	return firstError(diagnostics)
}

func isOurSource(source string) bool {
	host, found := strings.CutSuffix(strings.ToLower(source), "/juju/juju")
	return strings.EqualFold(source, "juju/juju") || found && slices.Contains(defaultHosts, host)
}

// firstError leaves out the later errors, which mostly follow from the first. Its text starts with the file and the line.
func firstError(diagnostics hcl.Diagnostics) error {
	if errs := diagnostics.Errs(); len(errs) > 0 {
		return errors.New(strings.TrimSuffix(errs[0].Error(), "."))
	}
	return nil
}
