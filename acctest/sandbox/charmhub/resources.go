package charmhub

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/juju/juju/charmhub/transport"
)

// resources lists what comes with a revision, chosen revisions first.
func (c *charm) resources(origin string, b *build, chosen map[string]int) []transport.ResourceRevision {
	list := []transport.ResourceRevision{}
	for _, name := range slices.Sorted(maps.Keys(b.meta.Resources)) {
		number, ok := chosen[name]
		if !ok {
			number = cmp.Or(c.Revisions[b.number].Resources[name], c.defaultResourceRevision(b.number))
		}
		list = append(list, c.resource(origin, b, name, number))
	}
	return list
}

func (c *charm) defaultResourceRevision(charmRevision int) int {
	if c.open {
		return charmRevision
	}
	return 1
}

func (c *charm) resource(origin string, b *build, name string, number int) transport.ResourceRevision {
	meta := b.meta.Resources[name]
	url := fmt.Sprintf("%s/download/%s/resources/%s/%d", origin, c.name, name, number)
	return transport.ResourceRevision{
		Name:        name,
		Revision:    number,
		Type:        cmp.Or(meta.Type, "file"),
		Filename:    meta.Filename,
		Description: meta.Description,
		Download:    newBlob(c.resourceContent(b, name, number)).download(url),
	}
}

func (c *charm) resourceContent(b *build, name string, number int) []byte {
	for _, path := range []string{fmt.Sprintf("%s%s/%d", resourcesDir, name, number), resourcesDir + name} {
		if f, ok := c.files[path]; ok {
			return f.data
		}
	}
	if b.meta.Resources[name].Type == "oci-image" {
		return fmt.Appendf(nil, `{"ImageName": "registry.invalid/%s/%s:%d"}`, c.name, name, number)
	}
	return fmt.Appendf(nil, "%s revision %d\n", name, number)
}

// declaring finds a revision that has the resource.
func (c *charm) declaring(resource string) (*build, error) {
	for _, number := range append(slices.Sorted(maps.Keys(c.Revisions)), openStableRevision) {
		b, err := c.build(number)
		if err != nil {
			return nil, err
		}
		if _, ok := b.meta.Resources[resource]; ok {
			return b, nil
		}
	}
	return nil, refusal(transport.ErrorCodeResourceNotFound, "No resource named %q for %q.", resource, c.name)
}

func serveResourceRevisions(w http.ResponseWriter, r *http.Request, c *charm) error {
	name := r.PathValue("resource")
	b, err := c.declaring(name)
	if err != nil {
		return err
	}
	var response transport.ResourcesResponse
	for _, number := range c.resourceRevisions(name) {
		response.Revisions = append(response.Revisions, c.resource(origin(r), b, name, number))
	}
	writeJSON(w, http.StatusOK, response)
	return nil
}

func serveResource(w http.ResponseWriter, r *http.Request, c *charm) error {
	name := r.PathValue("resource")
	b, err := c.declaring(name)
	if err != nil {
		return err
	}
	number, err := strconv.Atoi(r.PathValue("revision"))
	if err != nil || !c.hasResourceRevision(name, number) {
		return refusal(transport.ErrorCodeResourceNotFound, "No such revision of resource %q.", name)
	}
	writeBlob(w, r, c.resourceContent(b, name, number))
	return nil
}
