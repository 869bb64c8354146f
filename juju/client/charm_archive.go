package client

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/juju/charm/v12"

	"terraform-provider-juju/juju/client/localfile"
)

// ReadLocalCharm reads what a charm archive declares. It parses the same files as charm.ReadCharmArchive,
// which sets no limit on their size and seldom says which of them is at fault.
func ReadLocalCharm(path string) (*Charm, error) {
	if _, err := regularFile(path); err != nil {
		return nil, err
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a charm archive: %w", path, err)
	}
	defer func() { _ = archive.Close() }()

	meta, err := parseCharmFile(archive, "metadata.yaml", readNamedMeta)
	if err != nil {
		return nil, fmt.Errorf("the charm archive %s: %w", path, err)
	}
	if meta == nil {
		return nil, fmt.Errorf("%s is not a charm archive: it has no metadata.yaml at its top level", path)
	}
	config, configErr := parseCharmFile(archive, "config.yaml", charm.ReadConfig)
	manifest, manifestErr := parseCharmFile(archive, "manifest.yaml", charm.ReadManifest)
	_, actionsErr := parseCharmFile(archive, "actions.yaml", func(r io.Reader) (*charm.Actions, error) {
		return charm.ReadActionsYaml(meta.Name, r)
	})
	_, metricsErr := parseCharmFile(archive, "metrics.yaml", charm.ReadMetrics)
	_, profileErr := parseCharmFile(archive, "lxd-profile.yaml", charm.ReadLXDProfile)
	_, versionErr := parseCharmFile(archive, "version", charm.ReadVersion)
	_, revisionErr := parseCharmFile(archive, "revision", readCharmRevision)
	if err := errors.Join(configErr, manifestErr, actionsErr, metricsErr, profileErr, versionErr, revisionErr); err != nil {
		return nil, fmt.Errorf("the charm archive %s: %w", path, err)
	}
	local := newCharm(meta, config, manifest)
	local.lacksManifest = len(local.Bases) == 0
	return local, nil
}

// parseCharmFile returns the zero value if the archive has no such file.
func parseCharmFile[T any](archive *zip.ReadCloser, name string, parse func(io.Reader) (T, error)) (parsed T, err error) {
	i := slices.IndexFunc(archive.File, func(file *zip.File) bool { return file.Name == name })
	if i < 0 {
		return parsed, nil
	}
	file := archive.File[i]
	defer func() {
		if cause := recover(); cause != nil { // Juju's parsers take the types of some values on trust
			err = fmt.Errorf("a value has the wrong type: %v", cause)
		}
		if err != nil && file.UncompressedSize64 == 0 {
			err = fmt.Errorf("%s is empty", name)
		} else if err != nil {
			err = fmt.Errorf("%s is not valid: %w", name, err)
		}
	}()
	// The zip package stops with an error where a file turns out longer than its header says.
	if err := localfile.Small.Check(file.UncompressedSize64); err != nil {
		return parsed, err
	}
	content, err := file.Open()
	if err != nil {
		return parsed, err
	}
	defer func() { _ = content.Close() }()
	return parse(content)
}

// readNamedMeta refuses a file without a YAML document, which charm.ReadMeta takes for a charm without a name.
func readNamedMeta(content io.Reader) (*charm.Meta, error) {
	meta, err := charm.ReadMeta(content)
	if err == nil && meta.Name == "" {
		return nil, errors.New("it does not name the charm")
	}
	return meta, err
}

func readCharmRevision(content io.Reader) (revision int, err error) {
	if _, err := fmt.Fscan(content, &revision); err != nil {
		return 0, errors.New("it must hold a whole number")
	}
	return revision, nil
}
