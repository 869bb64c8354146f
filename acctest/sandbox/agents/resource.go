package agents

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/juju/charm/v12/resource"
	"github.com/juju/juju/core/resources"

	"terraform-provider-juju/acctest/sandbox/control"
)

// Resource reads an uploaded resource, as a unit would.
func (a *Agents) Resource(request control.ResourceName) (found control.Resource, err error) {
	models := a.configure(request.Model, func(*settings) {})
	if len(models) != 1 {
		return found, fmt.Errorf("%d models are named %q", len(models), request.Model)
	}
	err = betweenSteps(models, func(m *model) (err error) {
		found, err = m.readResource(request.Application, request.Resource)
		return err
	})
	return found, err
}

func (m *model) readResource(app, name string) (found control.Resource, err error) {
	info, reader, err := m.st.Resources().OpenResource(app, name)
	if err != nil {
		return found, err
	}
	defer func() { _ = reader.Close() }()
	if found.Content, err = io.ReadAll(reader); err != nil || info.Type != resource.TypeContainerImage {
		return found, err
	}
	var image resources.DockerImageDetails
	err = json.Unmarshal(found.Content, &image)
	found.Image, found.Username, found.Password = image.RegistryPath, image.Username, image.Password
	return found, err
}
