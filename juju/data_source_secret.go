package juju

import "context"

func init() { dataSources["juju_secret"] = dataSourceSecret }

func dataSourceSecret() *dataSource {
	return &dataSource{
		Kind: "secret", Name: nameAt("name"), InModel: true,
		Description: "A secret that a user made, found by its name. Its content is not read.",
		Schema: attributes{
			"name":       text("The secret's name.", required),
			"secret_id":  text("The secret's ID.", computed),
			"secret_uri": text("The ID with `secret:` before it, as a charm's config takes it.", computed),
		},
		Read: func(ctx context.Context, op *operation) error {
			secret, err := op.model.SecretNamed(ctx, op.text("name"))
			if err == nil {
				storeSecretID(op, secret.ID)
			}
			return err
		},
	}
}
