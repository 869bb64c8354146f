package client

import (
	"context"
	"slices"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// GrantSecret lets applications read a secret, which is given by its ID or URI.
// It waits a short while for an application that this same run may be deploying.
func (m *Model) GrantSecret(ctx context.Context, secret string, applications ...string) error {
	id, err := canon.SecretID(secret)
	if err != nil || len(applications) == 0 {
		return err
	}
	if err := m.client.recordGrants(ctx, grantsOfSecret(id), applications...); err != nil {
		return err
	}
	args := params.GrantRevokeUserSecretArg{URI: canon.SecretURI(id), Applications: applications}
	window := newRetryWindow()
	return m.session.Write(ctx, func(conn *transport.Conn) error {
		err := callItems(conn, "Secrets", "GrantSecret", args)
		if !transport.Is(err, transport.NotFound, transport.Dying) {
			return err
		}
		// Juju answers alike for a missing secret, which is not worth waiting for.
		if _, lookErr := m.Secret(ctx, id); IsNotFound(lookErr) {
			return lookErr
		}
		return m.retryUntilDeployed(window, err)
	})
}

// RevokeSecret stops applications from reading a secret. A grant, an
// application or a secret that is not there counts as revoked. One that this run has granted stays.
func (m *Model) RevokeSecret(ctx context.Context, secret string, applications ...string) error {
	id, err := canon.SecretID(secret)
	if err != nil || len(applications) == 0 {
		return err
	}
	return m.client.revokeUnlessGranted(ctx, grantsOfSecret(id), applications, func(revocable []string) error {
		args := params.GrantRevokeUserSecretArg{URI: canon.SecretURI(id), Applications: revocable}
		return ignoreNotFound(m.notFoundIfModelGone(ctx, writeItems(ctx, m.session, "Secrets", "RevokeSecret", args)))
	})
}

func grantsOfSecret(id string) string { return "the grants of secret " + id }

// MayBeGrantedTo is false only if the controller shows that the application cannot read the secret.
func (s Secret) MayBeGrantedTo(application string) bool {
	return s.GrantsHidden || slices.Contains(s.Applications, application)
}

// SecretsGrantedTo returns the IDs of the users' secrets that an application may read, in order.
func (m *Model) SecretsGrantedTo(ctx context.Context, application string) ([]string, error) {
	if hasSecrets, err := m.Can(ctx, transport.Secrets); err != nil || !hasSecrets {
		return nil, err
	}
	all, err := m.secrets.Current(ctx)
	var ids []string
	for _, secret := range all {
		if secret.MayBeGrantedTo(application) {
			ids = append(ids, secret.ID)
		}
	}
	slices.Sort(ids)
	return ids, err
}
