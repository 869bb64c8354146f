package client

import (
	"context"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// Secret is what any reader of a model may know about a secret that a user made.
type Secret struct {
	ID, Name, Info string
	// Checksum is that of the latest value. Controllers before 3.6 keep none.
	Checksum string
	// Applications are those that may read the secret, in order.
	Applications []string
}

func secretOf(raw params.ListSecretResult) (Secret, error) {
	id, err := canon.SecretID(raw.URI)
	secret := Secret{ID: id, Name: raw.Label, Info: raw.Description, Checksum: raw.LatestRevisionChecksum}
	for _, grant := range raw.Access {
		if name, ok := strings.CutPrefix(grant.TargetTag, applicationTag("")); ok {
			secret.Applications = append(secret.Applications, name)
		}
	}
	slices.Sort(secret.Applications)
	return secret, err
}

// fetchSecrets lists the users' secrets, and leaves out those that charms own.
func (m *Model) fetchSecrets(ctx context.Context) (all []Secret, err error) {
	owner := m.tag()
	racing := newPatience()
	err = m.session.Read(ctx, func(conn *transport.Conn) error {
		reply, err := call[params.ListSecretResults](conn, "Secrets", "ListSecrets", params.ListSecretsArgs{Filter: params.SecretsFilter{OwnerTag: &owner}})
		if transport.Is(err, transport.NotFound) {
			// One secret that is removed while the list is put together fails the whole list.
			return racing.retry(err)
		}
		if err != nil {
			return err
		}
		all = make([]Secret, len(reply.Results))
		for i, raw := range reply.Results {
			if all[i], err = secretOf(raw); err != nil {
				return err
			}
		}
		return nil
	})
	return all, m.goneIfModelIs(ctx, err)
}

// Secret reads a secret by its ID or URI.
func (m *Model) Secret(ctx context.Context, ref string) (Secret, error) {
	id, err := canon.SecretID(ref)
	if err != nil {
		return Secret{}, err
	}
	return m.findSecret(ctx, id, func(s Secret) bool { return s.ID == id })
}

func (m *Model) findSecret(ctx context.Context, ref string, wanted func(Secret) bool) (Secret, error) {
	all, err := m.secrets.containing(ctx, func(all []Secret) bool { return slices.ContainsFunc(all, wanted) })
	if err != nil {
		return Secret{}, err
	}
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i], nil
	}
	return Secret{}, &GoneError{"secret", ref}
}
