package client

import (
	"bytes"
	"context"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/juju/charm/v12/resource"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// Resource is one resource of a deployed application.
type Resource struct {
	Image, Uploaded bool
	Revision        int
	// Hash is the SHA-384 of the content. It is "" while an upload is still to come.
	Hash string
}

// RegistryLogin opens a private image registry.
type RegistryLogin struct{ Username, Password string }

// ResourceSpec says where an application's resources come from.
type ResourceSpec struct {
	// Sources gives a revision, an image reference or a file's path for each resource that is pinned.
	Sources map[string]string
	// Logins are keyed by a registry's host, or by a host and a path.
	Logins map[string]RegistryLogin
	// Imported names the pins that only an import has recorded. Such a pin lapses when the charm drops its resource.
	Imported []string
}

// ResourceRevision returns the Charmhub revision that a source names, if it does.
func ResourceRevision(source string) (int, bool) {
	revision, err := strconv.Atoi(source)
	return revision, err == nil
}

// LoginFor returns the login whose key is the longest leading path of the image.
func (s ResourceSpec) LoginFor(image string) RegistryLogin {
	for prefix := path.Dir(image); prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		if login, ok := s.Logins[prefix]; ok {
			return login
		}
	}
	return RegistryLogin{}
}

// imageDetails is the document that stands for an image, as Juju's CLI uploads it.
func (s ResourceSpec) imageDetails(image string) []byte {
	login := s.LoginFor(image)
	// Marshalling strings cannot fail.
	document, _ := json.Marshal(struct {
		Image    string `json:"ImageName"`
		Username string `json:"username"`
		Password string `json:"password"`
	}{image, login.Username, login.Password})
	return document
}

// Holds reports whether an application's resource is the one that the spec gives for name.
func (s ResourceSpec) Holds(name string, live Resource) bool {
	source := s.Sources[name]
	if revision, ok := ResourceRevision(source); ok {
		return !live.Uploaded && live.Revision == revision
	}
	hash, err := s.hash(source, live.Image && isReference(source))
	return err == nil && live.Uploaded && hash == live.Hash
}

// ImageHash returns the fingerprint that Juju gives the named image once it is uploaded.
func (s ResourceSpec) ImageHash(name string) string {
	hash, _ := s.hash(s.Sources[name], true) // reading from memory cannot fail
	return hash
}

// isReference tells an image's reference from the path of a file with its details, which Juju's CLI also takes.
func isReference(source string) bool {
	_, err := regularFile(source)
	return err != nil
}

func (s ResourceSpec) hash(source string, image bool) (string, error) {
	if image {
		return hashOf(sha512.New384(), bytes.NewReader(s.imageDetails(source)))
	}
	return HashFile(source)
}

// Resources reads an application's resources, through one call for the whole model.
func (m *Model) Resources(ctx context.Context, application string) (map[string]Resource, error) {
	all, err := m.resources.Containing(ctx, func(all map[string]map[string]Resource) bool { return all[application] != nil })
	return all[application], err
}

func (m *Model) fetchAllResources(ctx context.Context) (map[string]map[string]Resource, error) {
	status, err := m.Status(ctx)
	if err != nil {
		return nil, err
	}
	return m.fetchResources(ctx, slices.Sorted(maps.Keys(status.full.Applications))...)
}

func (m *Model) fetchResources(ctx context.Context, applications ...string) (map[string]map[string]Resource, error) {
	reply, err := read[params.ResourcesResults](ctx, m.session, "Resources", "ListResources", applicationEntities(applications))
	if err != nil {
		return nil, err
	}
	all := map[string]map[string]Resource{}
	for i, item := range reply.Results[:min(len(reply.Results), len(applications))] {
		if item.Error != nil {
			if transport.Is(item.Error, transport.NotFound, transport.Dying) {
				continue
			}
			return nil, item.Error
		}
		found := map[string]Resource{}
		for _, r := range item.Resources {
			found[r.Name] = Resource{
				Image:    r.Type == resource.TypeContainerImage.String(),
				Uploaded: r.Origin == resource.OriginUpload.String(),
				Revision: r.Revision,
				Hash:     hex.EncodeToString(r.Fingerprint),
			}
		}
		all[applications[i]] = found
	}
	return all, nil
}

// stageResources records and uploads the named resources for a deploy or a
// refresh to take up, and returns their pending IDs. Without RefreshInOneCall, an application that exists has them at once.
func (m *Model) stageResources(
	ctx context.Context, application string, release Release, declared *Charm, names []string, spec ResourceSpec,
) (map[string]string, error) {
	local := release.origin.Source == "local"
	inOneCall, err := m.Can(ctx, transport.RefreshInOneCall)
	if err != nil {
		return nil, err
	}
	ids := map[string]string{}
	for _, name := range names {
		meta, ok := declared.meta.Resources[name]
		if !ok {
			return nil, fmt.Errorf("charm %q has no resource %q", declared.Name, name)
		}
		source, pinned := spec.Sources[name]
		revision, isRevision := ResourceRevision(source)
		staged := params.CharmResource{
			Name: name, Type: meta.Type.String(), Path: meta.Path, Description: meta.Description, Origin: "upload",
		}
		args := params.AddPendingResourcesArgsV2{Entity: params.Entity{Tag: applicationTag(application)}, CharmOrigin: release.origin}
		if !inOneCall { // such a controller needs the charm even for an upload
			args.URL = release.url
		}
		switch {
		case local && isRevision:
			return nil, fmt.Errorf("resource %q: a local charm has no revisions in Charmhub; give a file or an image", name)
		case isRevision:
			staged.Origin, staged.Revision, args.URL = "store", revision, release.url
		case !local && !pinned:
			staged.Origin, staged.Revision, args.URL = "store", -1, release.url
		}
		args.Resources = []params.CharmResource{staged}
		id, err := m.addPendingResource(ctx, args)
		if err == nil && pinned && !isRevision {
			err = m.uploadResource(ctx, application, meta, spec, id)
		}
		if err != nil {
			return nil, fmt.Errorf("resource %q: %w", name, err)
		}
		ids[name] = id
	}
	return ids, nil
}

// addPendingResource may be repeated: Juju drops a pending resource that nothing takes up.
func (m *Model) addPendingResource(ctx context.Context, args params.AddPendingResourcesArgsV2) (id string, err error) {
	err = m.session.Write(ctx, func(conn *transport.Conn) error {
		reply, err := call[params.AddPendingResourcesResult](conn, "Resources", "AddPendingResources", args)
		switch {
		case err != nil:
			return err
		case reply.Error != nil:
			return reply.Error
		case len(reply.PendingIDs) != 1:
			return fmt.Errorf("the controller returned %d pending IDs, not one", len(reply.PendingIDs))
		}
		id = reply.PendingIDs[0]
		return nil
	})
	return id, err
}

// UploadResources sends the files and images that a new application still lacks.
func (m *Model) UploadResources(ctx context.Context, deployed Deployed, spec ResourceSpec) error {
	if len(deployed.uploads) == 0 {
		return nil
	}
	declared, err := m.charmByApplicationName(ctx, deployed.Name)
	if err != nil {
		return err
	}
	for _, name := range deployed.uploads {
		meta, ok := declared.meta.Resources[name]
		if !ok {
			return fmt.Errorf("charm %q has no resource %q", declared.Name, name)
		}
		if err := m.uploadResource(ctx, deployed.Name, meta, spec, ""); err != nil {
			return fmt.Errorf("resource %q: %w", name, err)
		}
	}
	return nil
}

// uploads lists the resources that come from a file or an image.
func (s ResourceSpec) uploads() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Sources)), func(name string) bool {
		_, isRevision := ResourceRevision(s.Sources[name])
		return isRevision
	})
}

func (m *Model) uploadResource(
	ctx context.Context, application string, meta resource.Meta, spec ResourceSpec, pendingID string,
) error {
	source := spec.Sources[meta.Name]
	image := meta.Type == resource.TypeContainerImage && isReference(source)
	hash, err := spec.hash(source, image)
	if err != nil {
		return err
	}
	var upload transport.Upload
	if image {
		details := spec.imageDetails(source)
		upload.Size = int64(len(details))
		upload.Open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(details)), nil }
	} else if upload, err = fileUpload(source); err != nil {
		return err
	}
	// Juju wants the extension that the charm declares, whatever the user's file is called.
	filename := strings.ReplaceAll(meta.Name, ".", "-") + path.Ext(meta.Path)
	upload.Method, upload.Path = http.MethodPut, "/applications/"+application+"/resources/"+meta.Name
	upload.Header = http.Header{
		"Content-Type":        {"application/octet-stream"},
		"Content-Sha384":      {hash},
		"Content-Disposition": {mime.FormatMediaType("form-data", map[string]string{"filename": filename})},
	}
	if pendingID != "" {
		upload.Query = url.Values{"pendingid": {pendingID}}
	}
	return m.session.Upload(ctx, upload, &params.UploadResult{})
}
