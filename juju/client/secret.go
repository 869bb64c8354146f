package client

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juju/juju/core/secrets"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// Secret is what any reader of a model may know about a secret that a user made.
type Secret struct {
	ID, Name, Info string
	// Checksum is that of the latest value. Controllers before 3.6 keep none.
	Checksum string
	Revision int
	// Applications are those that may read the secret, in order.
	Applications []string
	// GrantsHidden is true if the controller does not tell who may read the secret, so that Applications is empty.
	GrantsHidden bool
}

// SecretValue is a secret's content in plain text.
type SecretValue map[string]string

func (v SecretValue) encoded() map[string]string {
	encoded := make(map[string]string, len(v))
	for key, text := range v {
		encoded[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return encoded
}

func (v SecretValue) redactError(err error) error {
	return transport.RedactError(err, slices.AppendSeq(slices.Collect(maps.Values(v)), maps.Values(v.encoded()))...)
}

// Holds reports whether the secret's checksum proves that it has this value.
func (s Secret) Holds(value SecretValue) bool {
	checksum, err := secrets.NewSecretValue(value.encoded()).Checksum()
	return err == nil && checksum == s.Checksum
}

func secretOf(raw params.ListSecretResult) (Secret, error) {
	id, err := canon.SecretID(raw.URI)
	secret := Secret{
		ID: id, Name: raw.Label, Info: raw.Description, Checksum: raw.LatestRevisionChecksum, Revision: raw.LatestRevision,
	}
	if secret.Name == id { // see RenameSecret
		secret.Name = ""
	}
	for _, grant := range raw.Access {
		// Juju 4 keeps the grant of a removed application, without a name.
		if name, ok := strings.CutPrefix(grant.TargetTag, applicationTag("")); ok && name != "" {
			secret.Applications = append(secret.Applications, name)
		}
	}
	slices.Sort(secret.Applications)
	return secret, err
}

// fetchSecrets lists the users' secrets, and leaves out those that charms own.
func (m *Model) fetchSecrets(ctx context.Context) (all []Secret, err error) {
	owner := m.tag()
	window := newRetryWindow()
	err = m.session.Read(ctx, func(conn *transport.Conn) error {
		var args params.ListSecretsArgs
		if conn.Can(transport.SecretsByOwner) {
			args.Filter.OwnerTag = &owner
		}
		reply, err := call[params.ListSecretResults](conn, "Secrets", "ListSecrets", args)
		if transport.Is(err, transport.NotFound) {
			// One secret that is removed while the list is put together fails the whole list.
			return window.retry(err)
		}
		if err != nil {
			return err
		}
		reply.Results = slices.DeleteFunc(reply.Results, func(raw params.ListSecretResult) bool { return raw.OwnerTag != owner })
		all = make([]Secret, len(reply.Results))
		for i, raw := range reply.Results {
			if all[i], err = secretOf(raw); err != nil {
				return err
			}
			all[i].GrantsHidden = !conn.Can(transport.ShowSecretGrants)
		}
		return nil
	})
	return all, m.notFoundIfModelGone(ctx, err)
}

// Secret reads a secret by its ID or URI.
func (m *Model) Secret(ctx context.Context, ref string) (Secret, error) {
	id, err := canon.SecretID(ref)
	if err != nil {
		return Secret{}, err
	}
	return findIn(ctx, m.secrets, &NotFoundError{"secret", id}, func(s Secret) bool { return s.ID == id })
}

// SecretNamed reads a secret by its name.
func (m *Model) SecretNamed(ctx context.Context, name string) (Secret, error) {
	return findIn(ctx, m.secrets, &NotFoundError{"secret", name}, func(s Secret) bool { return s.Name == name && name != "" })
}

// RevealSecret reads a secret's latest value, which takes admin access to the model.
func (m *Model) RevealSecret(ctx context.Context, id string) (SecretValue, error) {
	args := params.ListSecretsArgs{ShowSecrets: true, Filter: params.SecretsFilter{URI: new(canon.SecretURI(id))}}
	reply, err := read[params.ListSecretResults](ctx, m.session, "Secrets", "ListSecrets", args)
	switch {
	case err != nil:
		return nil, asNotFound(err, "secret", id)
	case len(reply.Results) == 0:
		return nil, &NotFoundError{"secret", id}
	case reply.Results[0].Value == nil:
		return nil, fmt.Errorf("the controller did not show the value of secret %q", id)
	case reply.Results[0].Value.Error != nil:
		// A backend's "not found" does not prove that the secret is gone.
		return nil, fmt.Errorf("reading the value from its backend: %s", reply.Results[0].Value.Error.Message)
	}
	return secrets.NewSecretValue(reply.Results[0].Value.Data).Values()
}

// lockSecrets lets one change to a model's secrets run at a time: on
// Kubernetes, each of them sets up the same role binding.
func (m *Model) lockSecrets(ctx context.Context) (release func(), err error) {
	return m.client.locks.Lock(ctx, "the secrets of model", m.UUID)
}

// CreateSecret makes a secret, which need not have a name, and returns its ID. Its description holds the token until
// SetSecretInfo. After an UnconfirmedError, SecretByToken finds the secret if it was made.
func (m *Model) CreateSecret(ctx context.Context, name, info string, value SecretValue, token IdempotencyToken) (string, error) {
	release, err := m.lockSecrets(ctx)
	if err != nil {
		return "", err
	}
	defer release()

	arg := params.CreateSecretArg{UpsertSecretArg: params.UpsertSecretArg{
		Label: optional(name), Description: new(token.addedTo(info)), Content: params.SecretContentParams{Data: value.encoded()},
	}}
	id, err := m.createOnce(ctx, creation{
		kind: "secret", hasToken: true,
		request: func(conn *transport.Conn) (string, error) {
			item, err := callOne(conn, "Secrets", "CreateSecrets", params.CreateSecretArgs{Args: []params.CreateSecretArg{arg}},
				func(r params.StringResult) *params.Error { return r.Error })
			if err != nil {
				return "", value.redactError(err)
			}
			return canon.SecretID(item.Result)
		},
		candidates: func(ctx context.Context) (ids []string, err error) {
			all, err := m.secrets.Fresh(ctx)
			for _, secret := range all {
				if token.isIn(secret.Info) {
					ids = append(ids, secret.ID)
				}
			}
			return ids, err
		},
		discard: func(ctx context.Context, id string) error {
			if err := m.removeLockedSecret(ctx, id, Removal{}); err != nil {
				return ignoreNotFound(err)
			}
			return m.awaitSecretGone(ctx, id)
		},
	})
	switch {
	case transport.Is(err, transport.AlreadyExists) && name != "":
		return "", &AlreadyExistsError{"secret", name, m.UUID + ":" + name}
	case IsUnconfirmed(err):
		return "", fmt.Errorf("%w. The next plan or apply finds out", err)
	}
	return id, err
}

// SetSecretValue adds a revision, unless the latest one has this value.
func (m *Model) SetSecretValue(ctx context.Context, id string, value SecretValue) error {
	return value.redactError(m.updateSecret(ctx, id,
		params.UpsertSecretArg{Content: params.SecretContentParams{Data: value.encoded()}}))
}

// SetSecretInfo replaces a secret's description.
func (m *Model) SetSecretInfo(ctx context.Context, id, info string) error {
	return m.updateSecret(ctx, id, params.UpsertSecretArg{Description: &info})
}

// RenameSecret gives a secret another name, or none.
func (m *Model) RenameSecret(ctx context.Context, id, name string) error {
	err := m.updateSecret(ctx, id, params.UpsertSecretArg{Label: &name})
	switch {
	case !transport.Is(err, transport.AlreadyExists):
		return err
	case name == "":
		// Juju lets only one secret in a model be renamed to "". Any other is named after its own ID, which secretOf hides.
		return m.updateSecret(ctx, id, params.UpsertSecretArg{Label: &id})
	}
	return &AlreadyExistsError{"secret", name, m.UUID + ":" + name}
}

func (m *Model) updateSecret(ctx context.Context, id string, change params.UpsertSecretArg) error {
	arg := params.UpdateUserSecretArg{URI: canon.SecretURI(id), UpsertSecretArg: change}
	return m.changeSecrets(ctx, "UpdateSecrets", params.UpdateUserSecretArgs{Args: []params.UpdateUserSecretArg{arg}})
}

// RemoveSecret removes a secret with all its revisions and grants.
func (m *Model) RemoveSecret(ctx context.Context, id string, how Removal) error {
	release, err := m.lockSecrets(ctx)
	if err != nil {
		return err
	}
	err = m.removeLockedSecret(ctx, id, how)
	release()
	if err == nil {
		return m.awaitSecretGone(ctx, id)
	}
	if !IsUnanswered(err) {
		// "Not found" may also be about its backend.
		if _, lookErr := m.Secret(ctx, id); IsNotFound(lookErr) {
			return nil
		}
	}
	return err
}

// awaitSecretGone waits for a removal that the controller has only scheduled.
func (m *Model) awaitSecretGone(ctx context.Context, id string) error {
	if atOnce, err := m.Can(ctx, transport.RemovesSecretsAtOnce); atOnce || err != nil {
		return err
	}
	return m.secrets.Await(ctx, func(all []Secret) (bool, string, error) {
		return !slices.ContainsFunc(all, func(s Secret) bool { return s.ID == id }), "the secret to be removed", nil
	})
}

// removeLockedSecret is for a caller that holds lockSecrets.
func (m *Model) removeLockedSecret(ctx context.Context, id string, how Removal) error {
	permit, err := m.gate(ctx, Target{Secret: id}, how)
	if err != nil {
		return err
	}
	return permit.removeSecret(ctx, id)
}

func (m *Model) changeSecrets(ctx context.Context, method string, args any) error {
	release, err := m.lockSecrets(ctx)
	if err != nil {
		return err
	}
	defer release()
	return writeItems(ctx, m.session, "Secrets", method, args)
}
