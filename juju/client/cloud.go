package client

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// CloudEndpoints are the addresses of a cloud, or of one of its regions.
type CloudEndpoints struct{ API, Identity, Storage string }

// CloudRegion is a part of a cloud. Its empty endpoints are the cloud's.
type CloudRegion struct {
	Name      string
	Endpoints CloudEndpoints
}

// Cloud is a place where the controller can run models.
type Cloud struct {
	Name, Type string
	AuthTypes  []string
	Endpoints  CloudEndpoints
	// Regions come back sorted by name.
	Regions []CloudRegion
	// CACertificates are PEM texts.
	CACertificates []string
	SkipTLSVerify  bool
}

func (c Cloud) args() params.AddCloudArgs {
	raw := params.Cloud{
		Type: c.Type, AuthTypes: c.AuthTypes, CACertificates: c.CACertificates, SkipTLSVerify: c.SkipTLSVerify,
		Endpoint: c.Endpoints.API, IdentityEndpoint: c.Endpoints.Identity, StorageEndpoint: c.Endpoints.Storage,
	}
	for _, r := range c.Regions {
		raw.Regions = append(raw.Regions, params.CloudRegion{
			Name: r.Name, Endpoint: r.Endpoints.API, IdentityEndpoint: r.Endpoints.Identity, StorageEndpoint: r.Endpoints.Storage,
		})
	}
	return params.AddCloudArgs{Name: c.Name, Cloud: raw}
}

// Cloud reads a cloud. Juju answers "not found" both for a cloud that is gone and for one that the user may not use.
func (c *Client) Cloud(ctx context.Context, name string) (Cloud, error) {
	item, err := readOne(ctx, c.controller, "Cloud", "Cloud", entities(cloudTag(name)),
		func(r params.CloudResult) *params.Error { return r.Error })
	if err != nil {
		return Cloud{}, asNotFound(err, "cloud", name)
	}
	raw := item.Cloud
	if raw == nil {
		return Cloud{}, errors.New("the controller returned no details of the cloud")
	}
	cloud := Cloud{
		Name: name, Type: raw.Type, AuthTypes: raw.AuthTypes, SkipTLSVerify: raw.SkipTLSVerify,
		Endpoints: CloudEndpoints{raw.Endpoint, raw.IdentityEndpoint, raw.StorageEndpoint},
	}
	for _, r := range raw.Regions {
		cloud.Regions = append(cloud.Regions, CloudRegion{r.Name, CloudEndpoints{r.Endpoint, r.IdentityEndpoint, r.StorageEndpoint}})
	}
	for _, certificate := range raw.CACertificates {
		// Canonical's provider stores each certificate in base64. PEM text is never valid base64, so the two cannot be
		// confused.
		if unwrapped, err := base64.StdEncoding.DecodeString(certificate); err == nil {
			certificate = string(unwrapped)
		}
		if strings.TrimSpace(certificate) != "" {
			cloud.CACertificates = append(cloud.CACertificates, certificate)
		}
	}
	return cloud, nil
}

func (c *Client) uniqueCloud(name, id string) uniqueObject {
	return uniqueObject{&AlreadyExistsError{"cloud", name, id}, func(ctx context.Context) error {
		_, err := c.Cloud(ctx, name)
		return err
	}}
}

// AddCloud adds a cloud, and refuses a name that is in use.
func (c *Client) AddCloud(ctx context.Context, cloud Cloud) error {
	if err := c.Require(ctx, transport.CloudsWithoutParent); err != nil {
		return err
	}
	return c.addCloud(ctx, cloud.Name, cloud.args())
}

func (c *Client) addCloud(ctx context.Context, id string, args params.AddCloudArgs) error {
	return c.createUnique(ctx, c.controller, c.uniqueCloud(args.Name, id), func(conn *transport.Conn) error {
		return conn.Call("Cloud", "AddCloud", args, nil)
	})
}

// UpdateCloud redefines a cloud. Juju keeps its type, and does not unset its
// identity endpoint, its storage endpoint, its certificates or SkipTLSVerify.
func (c *Client) UpdateCloud(ctx context.Context, cloud Cloud) error {
	if err := c.Require(ctx, transport.ChangeClouds); err != nil {
		return err
	}
	return writeItems(ctx, c.controller, "Cloud", "UpdateCloud", params.UpdateCloudArgs{Clouds: []params.AddCloudArgs{cloud.args()}})
}

// RemoveCloud removes a cloud that has no models, with every user's credentials for it.
func (c *Client) RemoveCloud(ctx context.Context, name string) error {
	remove := bulkCall("Cloud", "RemoveClouds", entities(cloudTag(name)))
	return ignoreNotFound(writeWhenUnused(ctx, c.controller, newRetryWindow(), remove))
}
