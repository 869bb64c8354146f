package client

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/juju/charm/v12"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// HashFile returns a file's SHA-384, which is also Juju's fingerprint of a resource.
func HashFile(path string) (string, error) { return hashFile(sha512.New384(), path) }

// SHA256OfFile is HashFile with the algorithm by which Juju knows a charm's archive.
func SHA256OfFile(path string) (string, error) { return hashFile(sha256.New(), path) }

// CharmHash returns the controller's hash of an application's charm. It is "" for a local charm on older controllers.
func (m *Model) CharmHash(ctx context.Context, application string) (string, error) {
	release, err := m.releaseOf(ctx, application)
	return release.origin.Hash, err
}

func hashFile(digest hash.Hash, path string) (string, error) {
	if _, err := regularFile(path); err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return hashOf(digest, file)
}

func hashOf(digest hash.Hash, content io.Reader) (string, error) {
	_, err := io.Copy(digest, content)
	return hex.EncodeToString(digest.Sum(nil)), err
}

func regularFile(path string) (size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%s is not a file", path)
	}
	return info.Size(), nil
}

// fileUpload streams a file from disk, anew for each attempt.
func fileUpload(path string) (transport.Upload, error) {
	size, err := regularFile(path)
	return transport.Upload{Size: size, Open: func() (io.ReadCloser, error) { return os.Open(path) }}, err
}

func (m *Model) uploadCharm(ctx context.Context, spec CharmSpec) (Release, error) {
	local, err := ReadLocalCharm(spec.Path)
	if err != nil {
		return Release{}, err
	}
	if spec, err = m.withModelDefaults(ctx, spec); err != nil {
		return Release{}, err
	}
	switch {
	case spec.Base == "" && len(local.Bases) == 0:
		return Release{}, errors.New("the charm's manifest.yaml is missing, is empty or names no base: set base " +
			"in the charm block")
	case spec.Base == "":
		spec.Base = local.Bases[0]
	case !local.RunsOn(spec.Base):
		return Release{}, &BaseError{Charm: local.Name, Base: spec.Base, Supported: local.Bases}
	}
	upload, err := m.charmUpload(ctx, local.Name, spec)
	if err != nil {
		return Release{}, err
	}
	var reply params.CharmsResponse
	if err := m.session.Upload(ctx, upload, &reply); err != nil {
		return Release{}, fmt.Errorf("uploading %s: %w", spec.Path, err)
	}
	stored, err := charm.ParseURL(reply.CharmURL)
	if err != nil {
		return Release{}, fmt.Errorf("uploading %s: %w", spec.Path, err)
	}
	origin := params.CharmOrigin{
		Source: "local", Type: "charm", Revision: &stored.Revision, Architecture: spec.Arch, Base: baseArg(spec.Base),
	}
	return Release{Name: stored.Name, Base: spec.Base, Revision: stored.Revision, url: reply.CharmURL, origin: origin}, nil
}

// charmUpload is the request that gives the model a local charm, whose revision Juju then chooses.
func (m *Model) charmUpload(ctx context.Context, name string, spec CharmSpec) (transport.Upload, error) {
	upload, err := fileUpload(spec.Path)
	if err != nil {
		return upload, err
	}
	upload.Header = http.Header{"Content-Type": {"application/zip"}}
	if asObject, err := m.Can(ctx, transport.CharmObjects); err != nil || !asObject {
		upload.Method, upload.Path = http.MethodPost, "/charms"
		upload.Query = url.Values{"schema": {"local"}, "series": {canon.SeriesOfBase(spec.Base)}, "revision": {"0"}}
		return upload, err
	}
	sum, err := SHA256OfFile(spec.Path)
	upload.Method, upload.Root, upload.Path = http.MethodPut, "/"+m.tag(), fmt.Sprintf("/charms/%s-%.7s", name, sum)
	upload.Header.Set("Juju-Curl", "local:"+name+"-0")
	return upload, err
}
