package charmhub

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	jujucharm "github.com/juju/charm/v12"
	"gopkg.in/yaml.v2"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/localfile"
)

const (
	packedSuffix = ".charm"
	// unpackedLimit is on all the files of an unpacked charm, which are held in memory.
	unpackedLimit localfile.Limit = 1024
)

// descriptions are the files that say what a charm is. Only they are read from a repository or a packed charm.
var descriptions = []string{charmcraftFile, metadataFile, configFile, actionsFile, manifestFile, releasesFile, "lxd-profile.yaml"}

// source is a charm on disk: a repository, an unpacked charm or a packed one.
type source struct {
	path   string
	packed bool
	// name is the one that the charm declares, or "" if that cannot be read.
	name string
	// alias is the name of its folder, if it is in a folder of charms.
	alias string
}

func (s source) isNamed(name string) bool { return name != "" && (name == s.name || name == s.alias) }

// sourcesAt lists the charms at a path in order of precedence: the path itself, its folders, and its packed charms.
func sourcesAt(path string) ([]source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []source{source{path: path, packed: true}.named()}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var folders, packed []source
	if holdsCharm(path) {
		folders = append(folders, source{path: path}.named())
	}
	for _, entry := range entries {
		switch inner := filepath.Join(path, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case holdsCharm(inner):
			folders = append(folders, source{path: inner, alias: entry.Name()}.named())
		case strings.HasSuffix(entry.Name(), packedSuffix):
			packed = append(packed, source{path: inner, packed: true}.named())
		}
	}
	return append(folders, packed...), nil
}

func holdsCharm(dir string) bool {
	return slices.ContainsFunc([]string{charmcraftFile, metadataFile}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// named fills in the name. What is wrong with a charm that has none is reported when it is read.
func (s source) named() source {
	files, _ := s.readDescriptions()
	for _, name := range []string{metadataFile, charmcraftFile} {
		var declared struct{ Name string }
		_ = yaml.Unmarshal(files[name].data, &declared)
		s.name = cmp.Or(s.name, declared.Name)
	}
	return s
}

// read returns the files of the charm as Charmhub would hold it.
func (s source) read() (map[string]file, error) {
	files, err := s.readDescriptions()
	if err != nil {
		return nil, err
	}
	_, hasProject := files[charmcraftFile]
	_, hasManifest := files[manifestFile]
	_, hasMetadata := files[metadataFile]
	switch {
	case s.packed:
	case hasProject && (!hasManifest || !hasMetadata): // a charm that was packed has both, and may have its charmcraft.yaml too
		err = expandProject(files)
	default:
		err = addCode(files, os.DirFS(s.path))
	}
	for _, name := range []string{configFile, actionsFile} {
		var content map[any]any
		if yaml.Unmarshal(files[name].data, &content) == nil && len(content) == 0 {
			delete(files, name) // Juju refuses an empty config.yaml
		}
	}
	return files, err
}

func (s source) readDescriptions() (map[string]file, error) {
	folder := os.DirFS(s.path)
	if s.packed {
		archive, err := zip.OpenReader(s.path)
		if errors.Is(err, zip.ErrFormat) {
			return nil, errors.New("it is not a packed charm; name a .charm file, or the folder that has charmcraft.yaml")
		}
		if err != nil {
			return nil, err
		}
		defer func() { _ = archive.Close() }()
		folder = archive
	}
	files := map[string]file{}
	for _, name := range descriptions {
		switch text, err := readText(folder, name); {
		case err == nil:
			files[name] = file{text, 0o644}
		case !errors.Is(err, fs.ErrNotExist):
			return files, fmt.Errorf("%s: %w", name, err)
		}
	}
	return files, nil
}

func readText(folder fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(folder, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	if err := localfile.Small.Check(uint64(info.Size())); err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(folder, name)
	return []byte(canon.FileText(data)), err
}

// addCode adds the other files of an unpacked charm, which a real controller needs in order to run it.
func addCode(files map[string]file, folder fs.FS) error {
	var total uint64
	return fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), ".") { // such as .git, .tox and .terraform
			return fs.SkipDir
		}
		// A real charm's venv holds links to folders, and to programs that only its machines have.
		info, unresolved := fs.Stat(folder, path)
		if unresolved != nil || !info.Mode().IsRegular() || slices.Contains(descriptions, path) || strings.HasSuffix(path, packedSuffix) {
			return nil
		}
		total += uint64(info.Size())
		if err := unpackedLimit.Check(total); err != nil {
			return err
		}
		data, err := fs.ReadFile(folder, path)
		files[path] = file{data, info.Mode().Perm()}
		return err
	})
}

// parseDescriptions has Juju read the files now. Otherwise a fault in one would only stall the charm's download.
func parseDescriptions(files map[string]file) (*jujucharm.Meta, error) {
	meta, err := parseWith(jujucharm.ReadMeta, files, metadataFile)
	if err != nil {
		return nil, err
	}
	if meta == nil {
		return nil, errors.New("it has no " + metadataFile)
	}
	readActions := func(r io.Reader) (*jujucharm.Actions, error) { return jujucharm.ReadActionsYaml(meta.Name, r) }
	_, configErr := parseWith(jujucharm.ReadConfig, files, configFile)
	_, actionsErr := parseWith(readActions, files, actionsFile)
	return meta, cmp.Or(configErr, actionsErr)
}

// parseWith returns nil for a file that the charm does not have.
func parseWith[T any](parse func(io.Reader) (*T, error), files map[string]file, name string) (parsed *T, err error) {
	f, ok := files[name]
	if !ok {
		return nil, nil
	}
	defer func() {
		if cause := recover(); cause != nil { // Juju's parsers take the types of some values for granted
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("its %s would be refused by Juju: %w", strings.TrimSuffix(name, ".yaml"), err)
		}
	}()
	return parse(bytes.NewReader(f.data))
}
