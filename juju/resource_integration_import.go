package juju

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

func resourceIntegrationImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	model, sides, _ := strings.Cut(strings.TrimSpace(id), ":")
	patterns := relationPatterns(sides)
	if model == "" || len(patterns) == 0 {
		return lifecycle.MalformedIDError(id, integrationIDForm+" or MODEL:APPLICATION:APPLICATION")
	}
	if err := op.UseModel(ctx, model); err != nil {
		return err
	}
	fitting, err := op.Model.RelationsLike(ctx, patterns...)
	switch {
	case err != nil:
		return err
	case len(fitting) == 0:
		return &client.NotFoundError{Kind: "integration", Name: sides}
	case len(fitting) > 1:
		choices := make([]string, len(fitting))
		for i, relation := range fitting {
			choices[i] = model + ":" + relation.ID()
		}
		return fmt.Errorf("several integrations match the ID %q; use one of %s", id, strings.Join(choices, ", "))
	}
	op.SetID(op.Model.UUID, fitting[0].ID())
	return nil
}

// relationPatterns returns each way to read two sides, either of which may lack its endpoint. Only the
// model can tell whether the middle part of "a:b:c" is the first side's endpoint or the second's application.
func relationPatterns(sides string) (patterns []client.Relation) {
	parts := strings.Split(sides, ":")
	for i := 1; i < len(parts); i++ {
		if one, other := parts[:i], parts[i:]; len(one) <= 2 && len(other) <= 2 && one[0] != "" && other[0] != "" {
			patterns = append(patterns, client.Relation{Provider: endpointOf(one), Requirer: endpointOf(other)})
		}
	}
	return patterns
}

// endpointOf takes the parts of an ID that name an application and perhaps its endpoint.
func endpointOf(parts []string) client.Endpoint {
	return client.Endpoint{Application: parts[0], Name: strings.TrimPrefix(strings.Join(parts[1:], ":"), client.AnyEndpoint)}
}
