package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/clientstore"
	"terraform-provider-juju/juju/client/transport"
)

// CredentialName identifies one of the user's credentials.
type CredentialName struct{ Cloud, Name string }

// ID returns the ID by which the credential is imported from those places.
func (n CredentialName) ID(inClient, inController bool) string {
	return fmt.Sprintf("%s:%s:%t:%t", n.Name, n.Cloud, inClient, inController)
}

// Credential lets Juju into a cloud.
type Credential struct {
	AuthType   string
	Attributes map[string]string
}

func (c Credential) redactError(err error) error {
	return transport.RedactError(err, slices.Collect(maps.Values(c.Attributes))...)
}

// CredentialStore is a place that keeps credentials.
type CredentialStore interface {
	// Get returns a NotFoundError for a credential that is not there.
	Get(context.Context, CredentialName) (Credential, error)
	// Add returns an AlreadyExistsError for one that is.
	Add(context.Context, CredentialName, Credential) error
	Put(context.Context, CredentialName, Credential) error
	Remove(context.Context, CredentialName) error
}

// Credentials returns the user's credentials on the controller. Get shows only
// the attributes that the cloud's type defines for the auth type.
func (c *Client) Credentials() CredentialStore { return controllerCredentials{c} }

type controllerCredentials struct{ client *Client }

func (s controllerCredentials) tag(ctx context.Context, name CredentialName) (string, error) {
	user, err := s.client.User(ctx)
	if err != nil {
		return "", err
	}
	return credentialTag(name.Cloud, user, name.Name)
}

func (s controllerCredentials) find(ctx context.Context, name CredentialName) error {
	own, err := s.client.CredentialNames(ctx, name.Cloud)
	if err == nil && !slices.Contains(own, name.Name) {
		return &NotFoundError{"credential", name.Name}
	}
	return asNotFound(err, "credential", name.Name)
}

// CredentialNames lists the user's credentials for a cloud, in order.
func (c *Client) CredentialNames(ctx context.Context, cloud string) ([]string, error) {
	user, err := c.User(ctx)
	if err != nil {
		return nil, err
	}
	tags, err := c.credentialTags(ctx, user, cloud)
	var found []string
	for _, tag := range tags {
		found = append(found, credentialNameOf(tag))
	}
	slices.Sort(found)
	return found, err
}

func (s controllerCredentials) Get(ctx context.Context, name CredentialName) (Credential, error) {
	args := params.CloudCredentialArgs{
		Credentials: []params.CloudCredentialArg{{CloudName: name.Cloud, CredentialName: name.Name}}, IncludeSecrets: true,
	}
	item, err := readOne(ctx, s.client.controller, "Cloud", "CredentialContents", args,
		func(r params.CredentialContentResult) *params.Error { return r.Error })
	if transport.Is(err, transport.NotFound) {
		// Juju says the same when it does not know the cloud's type.
		if lookErr := s.find(ctx, name); lookErr != nil {
			return Credential{}, lookErr
		}
	}
	if err != nil {
		return Credential{}, err
	}
	if item.Result == nil {
		return Credential{}, fmt.Errorf("the controller returned no details of credential %q", name.Name)
	}
	return Credential{item.Result.Content.AuthType, item.Result.Content.Attributes}, nil
}

func (s controllerCredentials) tagged(
	ctx context.Context, name CredentialName, credential Credential,
) ([]params.TaggedCredential, error) {
	tag, err := s.tag(ctx, name)
	return []params.TaggedCredential{{
		Tag: tag, Credential: params.CloudCredential{AuthType: credential.AuthType, Attributes: credential.Attributes},
	}}, err
}

func (s controllerCredentials) Add(ctx context.Context, name CredentialName, credential Credential) error {
	tagged, err := s.tagged(ctx, name, credential)
	if err != nil {
		return err
	}
	// Juju would overwrite a credential of the same name.
	object := uniqueObject{&AlreadyExistsError{"credential", name.Name, name.ID(false, true)}, func(ctx context.Context) error {
		return s.find(ctx, name)
	}}
	window := newRetryWindow() // it may be on its way in this same run
	return s.client.createUnique(ctx, s.client.controller, object, func(conn *transport.Conn) error {
		err := credential.redactError(callItems(conn, "Cloud", "AddCredentials", params.TaggedCredentials{Credentials: tagged}))
		if transport.Is(err, transport.NotFound) {
			return window.retry(err)
		}
		return err
	})
}

// Put changes nothing if a model that uses the credential could not work with the new one.
func (s controllerCredentials) Put(ctx context.Context, name CredentialName, credential Credential) error {
	tagged, err := s.tagged(ctx, name, credential)
	if err != nil {
		return err
	}
	return credential.redactError(s.client.controller.Write(ctx, func(conn *transport.Conn) error {
		item, err := callOne(conn, "Cloud", "UpdateCredentialsCheckModels", params.UpdateCredentialArgs{Credentials: tagged},
			func(r params.UpdateCredentialResult) *params.Error { return r.Error })
		var objections []string
		for _, model := range item.Models {
			for _, objection := range model.Errors {
				objections = append(objections, fmt.Sprintf("model %q: %v", model.ModelName, objection.Error))
			}
		}
		if len(objections) > 0 {
			return fmt.Errorf("the new credential does not work for %s; Juju kept the old one", strings.Join(objections, "; "))
		}
		return err
	}))
}

func (s controllerCredentials) Remove(ctx context.Context, name CredentialName) error {
	tag, err := s.tag(ctx, name)
	if err != nil {
		return err
	}
	args := params.RevokeCredentialArgs{Credentials: []params.RevokeCredentialArg{{Tag: tag}}}
	revoke := bulkCall("Cloud", "RevokeCredentialsCheckModels", args)
	return ignoreNotFound(writeWhenUnused(ctx, s.client.controller, newRetryWindow(), revoke))
}

func (c *Client) credentialTags(ctx context.Context, user, cloud string) ([]string, error) {
	args := params.UserClouds{UserClouds: []params.UserCloud{{UserTag: userTag(user), CloudTag: cloudTag(cloud)}}}
	item, err := readOne(ctx, c.controller, "Cloud", "UserCredentials", args,
		func(r params.StringsResult) *params.Error { return r.Error })
	return item.Result, err
}

// ClientCredentials returns the credentials in Juju's client store on this machine.
func ClientCredentials() CredentialStore { return clientCredentials{} }

type clientCredentials struct{}

func (clientCredentials) Get(_ context.Context, name CredentialName) (Credential, error) {
	stored, err := clientstore.GetCredential(name.Cloud, name.Name)
	if errors.Is(err, clientstore.ErrNotFound) {
		err = &NotFoundError{"client credential", name.Name}
	}
	return Credential(stored), err
}

func (clientCredentials) Add(ctx context.Context, name CredentialName, credential Credential) error {
	err := clientstore.AddCredential(ctx, name.Cloud, name.Name, clientstore.Credential(credential))
	if errors.Is(err, clientstore.ErrAlreadyExists) {
		return &AlreadyExistsError{"client credential", name.Name, name.ID(true, false)}
	}
	return err
}

func (clientCredentials) Put(ctx context.Context, name CredentialName, credential Credential) error {
	return clientstore.PutCredential(ctx, name.Cloud, name.Name, clientstore.Credential(credential))
}

func (clientCredentials) Remove(ctx context.Context, name CredentialName) error {
	return clientstore.RemoveCredential(ctx, name.Cloud, name.Name)
}
