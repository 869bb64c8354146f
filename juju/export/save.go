package export

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// save writes all the files or none. An earlier export's file that is not among them would still count as configuration,
// so it is in the way just as one of the same name is.
func save(dir string, files map[string][]byte, force bool) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder", dir)
	}
	var inTheWay []string
	for _, name := range allFiles {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case files[name] != nil && info.IsDir():
			return fmt.Errorf("%s is a folder", path)
		case files[name] != nil, info.Mode().IsRegular() && isExported(path):
			inTheWay = append(inTheWay, name)
		}
	}
	if len(inTheWay) > 0 && !force {
		return fmt.Errorf("%s already has %s; nothing was written. Choose another folder, or overwrite with -force",
			dir, strings.Join(inTheWay, ", "))
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return replaceFiles(dir, files, inTheWay)
}

// isExported reports whether a file begins as those of an export do.
func isExported(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(scriptStart+header)))) // a file that cannot be read is left alone
	return strings.Contains(string(start), strings.TrimSpace(header))
}

// replaceFiles writes beside the folder's files first, so that a full disk leaves those as they were.
func replaceFiles(dir string, files map[string][]byte, old []string) error {
	staging, err := os.MkdirTemp(dir, ".export-")
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	defer func() { _ = os.RemoveAll(staging) }()
	for name, content := range files {
		mode := fs.FileMode(0o644)
		if name == importScriptFile {
			mode = 0o755
		}
		if err := os.WriteFile(filepath.Join(staging, name), content, mode); err != nil {
			return err
		}
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		faults = append(faults, os.Rename(filepath.Join(staging, name), filepath.Join(dir, name)))
	}
	for _, name := range old {
		if files[name] == nil {
			faults = append(faults, os.Remove(filepath.Join(dir, name)))
		}
	}
	return errors.Join(faults...)
}

// statePaths are where Terraform keeps a folder's state, its workspaces' states, and the settings of its backend.
var statePaths = []string{"terraform.tfstate", "terraform.tfstate.d", filepath.Join(".terraform", "terraform.tfstate")}

// noteState warns of a state that knows objects by other names. A name depends on what else is in the export, and Terraform
// destroys an object whose name has left the configuration, even while it imports the same object under a new one.
func noteState(dir string, left *notes) {
	for _, name := range statePaths {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			left.add(dir, "the folder already has a Terraform state, and an apply DESTROYS each resource in it whose address is not "+
				"in the new files. If the plan destroys or replaces a resource, run `terraform state rm` on that resource first")
			return
		}
	}
}
