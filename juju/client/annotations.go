package client

import (
	"context"
	"maps"
	"strings"

	"github.com/juju/juju/rpc/params"
)

// ownAnnotationPrefix starts the keys under which the provider keeps notes on a model.
const ownAnnotationPrefix = "terraform-provider-juju-"

// Annotations reads the model's annotations, less the provider's own.
func (m *Model) Annotations(ctx context.Context) (map[string]string, error) {
	all, err := m.annotationsOf(ctx, m.tag())
	maps.DeleteFunc(all, func(key, _ string) bool { return strings.HasPrefix(key, ownAnnotationPrefix) })
	return all, err
}

// ChangeAnnotations sets some of the model's annotations and removes others.
func (m *Model) ChangeAnnotations(ctx context.Context, set map[string]string, remove []string) error {
	return m.annotate(ctx, m.tag(), set, remove)
}

// MachineAnnotations reads a machine's annotations.
func (m *Model) MachineAnnotations(ctx context.Context, id string) (map[string]string, error) {
	annotations, err := m.annotationsOf(ctx, machineTag(id))
	if err != nil && !IsUnanswered(err) {
		// Juju answers "permission denied" for a machine that is gone.
		if now, lookErr := m.status.Fresh(ctx); lookErr == nil && !now.hasMachine(id) {
			return nil, &NotFoundError{"machine", id}
		}
	}
	return annotations, err
}

// ChangeMachineAnnotations sets some of a machine's annotations and removes others.
func (m *Model) ChangeMachineAnnotations(ctx context.Context, id string, set map[string]string, remove []string) error {
	return m.annotate(ctx, machineTag(id), set, remove)
}

func (m *Model) annotationsOf(ctx context.Context, tag string) (map[string]string, error) {
	item, err := readOne(ctx, m.session, "Annotations", "Get", entities(tag),
		func(r params.AnnotationsGetResult) *params.Error { return r.Error.Error })
	return item.Annotations, err
}

func (m *Model) annotate(ctx context.Context, tag string, set map[string]string, remove []string) error {
	changes := map[string]string{}
	maps.Copy(changes, set)
	for _, key := range remove {
		changes[key] = ""
	}
	if len(changes) == 0 {
		return nil
	}
	args := params.AnnotationsSet{Annotations: []params.EntityAnnotations{{EntityTag: tag, Annotations: changes}}}
	return writeItems(ctx, m.session, "Annotations", "Set", args)
}
