package charmhub

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	jujucharm "github.com/juju/charm/v12"
	"github.com/juju/juju/charmhub/transport"
	"github.com/juju/juju/core/arch"
	"gopkg.in/yaml.v3"
)

const (
	charmcraftFile = "charmcraft.yaml"
	metadataFile   = "metadata.yaml"
	configFile     = "config.yaml"
	actionsFile    = "actions.yaml"
	manifestFile   = "manifest.yaml"
	releasesFile   = "releases.yaml"
	resourcesDir   = "resources/"
)

type file struct {
	data []byte
	mode fs.FileMode
}

// charm never changes once made: a publication makes another.
type charm struct {
	catalogue
	name          string
	files         map[string]file
	meta          *jujucharm.Meta
	manifestBases []transport.Base
	builds        sync.Map // revision number to *build
}

// build is one revision, packed.
type build struct {
	number  int
	files   map[string]file
	meta    metadata
	archive blob
}

type metadata struct {
	Summary     string `yaml:"summary"`
	Description string `yaml:"description"`
	Resources   map[string]struct {
		Type        string `yaml:"type"`
		Filename    string `yaml:"filename"`
		Description string `yaml:"description"`
	} `yaml:"resources"`
}

type manifest struct {
	Bases []manifestBase `yaml:"bases"`
}

type manifestBase struct {
	Name          string   `yaml:"name"`
	Channel       string   `yaml:"channel"`
	Architectures []string `yaml:"architectures"`
}

type blob struct {
	data           []byte
	sha256, sha384 string
}

func newBlob(data []byte) blob {
	short, long := sha256.Sum256(data), sha512.Sum384(data)
	return blob{data, hex.EncodeToString(short[:]), hex.EncodeToString(long[:])}
}

func (b blob) download(url string) transport.Download {
	return transport.Download{HashSHA256: b.sha256, HashSHA384: b.sha384, Size: len(b.data), URL: url}
}

func charmID(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

// readCharm reads a charm under the name that it is served by. Its errors name the source.
func readCharm(name string, from source) (_ *charm, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("reading the charm in %s: %w", from.path, err)
		}
	}()
	c := &charm{name: name}
	if c.files, err = from.read(); err != nil {
		return nil, err
	}
	if c.meta, err = parseDescriptions(c.files); err != nil {
		return nil, err
	}
	if c.manifestBases, err = readManifest(c.files[manifestFile].data); err != nil {
		return nil, err
	}
	releases, listed := c.files[releasesFile]
	if !listed {
		c.open = true
		return c, nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(releases.data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&c.catalogue); err != nil {
		return nil, fmt.Errorf("%s: %w", releasesFile, err)
	}
	return c, c.validate()
}

// readManifest leaves out the bases that Juju does not know, since one of them would make it refuse the charm on all.
func readManifest(data []byte) (known []transport.Base, err error) {
	var m manifest
	if err := yaml.Unmarshal(data, &m); err != nil {
		return nil, fmt.Errorf("%s: %w", manifestFile, err)
	}
	for _, listed := range m.Bases {
		if slices.Contains(listed.Architectures, "all") {
			listed.Architectures = arch.AllSupportedArches
		}
		for _, base := range onArchitectures(listed.Name, listed.Channel, listed.Architectures) {
			base.Architecture = arch.NormaliseArch(base.Architecture)
			if _, refused := jujucharm.ParseBase(base.Name+"@"+base.Channel, base.Architecture); refused != nil {
				err = refused
			} else if !slices.Contains(known, base) {
				known = append(known, base)
			}
		}
	}
	if len(known) == 0 && err != nil {
		return nil, fmt.Errorf("none of its bases is known to Juju: %w", err)
	}
	return known, nil
}

func (c *charm) build(number int) (*build, error) {
	if done, ok := c.builds.Load(number); ok {
		return done.(*build), nil
	}
	files, err := c.revisionFiles(number)
	if err != nil {
		return nil, fmt.Errorf("charm %q revision %d: %w", c.name, number, err)
	}
	b := &build{number: number, files: files}
	if err := yaml.Unmarshal(files[metadataFile].data, &b.meta); err != nil {
		return nil, fmt.Errorf("charm %q revision %d: %s: %w", c.name, number, metadataFile, err)
	}
	if b.archive, err = pack(files, fmt.Sprint("revision ", number)); err != nil {
		return nil, err
	}
	c.builds.Store(number, b)
	return b, nil
}

func (c *charm) revisionFiles(number int) (map[string]file, error) {
	spec := c.Revisions[number]
	files := maps.Clone(c.files)
	maps.DeleteFunc(files, func(path string, _ file) bool {
		return path == releasesFile || strings.HasPrefix(path, resourcesDir)
	})
	put := func(path string, data []byte) { files[path] = file{data, files[path].mode | 0o644} }
	for path, text := range spec.Files {
		put(path, []byte(text))
	}
	for path, overlay := range map[string]Overlay{metadataFile: spec.Metadata, configFile: spec.Config, actionsFile: spec.Actions} {
		if overlay == "" {
			continue
		}
		merged, err := overlay.apply(files[path].data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		put(path, merged)
	}
	var m manifest
	for _, base := range c.bases(number) {
		m.Bases = append(m.Bases, manifestBase{base.Name, base.Channel, []string{base.Architecture}})
	}
	data, err := yaml.Marshal(m)
	put(manifestFile, data)
	return files, err
}

func (o Overlay) apply(document []byte) ([]byte, error) {
	var under, over map[string]any
	if err := yaml.Unmarshal(document, &under); err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal([]byte(o), &over); err != nil {
		return nil, err
	}
	return yaml.Marshal(merge(under, over))
}

func merge(under, over map[string]any) map[string]any {
	if under == nil {
		return over
	}
	for key, value := range over {
		switch value := value.(type) {
		case nil:
			delete(under, key)
		case map[string]any:
			inner, _ := under[key].(map[string]any)
			under[key] = merge(inner, value)
		default:
			under[key] = value
		}
	}
	return under
}

// pack zips the files reproducibly. The comment gives each revision its own hash.
func pack(files map[string]file, comment string) (blob, error) {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	if err := archive.SetComment(comment); err != nil {
		return blob{}, err
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: path, Modified: releasedAt}
		header.SetMode(files[path].mode)
		w, err := archive.CreateHeader(header)
		if err != nil {
			return blob{}, err
		}
		if _, err := w.Write(files[path].data); err != nil {
			return blob{}, err
		}
	}
	if err := archive.Close(); err != nil {
		return blob{}, err
	}
	return newBlob(buffer.Bytes()), nil
}
