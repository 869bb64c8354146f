package juju

import (
	"context"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// storedObject is an object as a state file's JSON holds it.
type storedObject map[string]any

func (o storedObject) text(name string) string {
	value, _ := o[name].(string)
	return value
}

// upgraders has no gaps, or the SDK would stop at one. Upstream's version 0
// covers several shapes, so one lenient step at the end reads them all.
func (r *resource) upgraders() []schema.StateUpgrader {
	chain := make([]schema.StateUpgrader, r.Version)
	for version := range chain {
		chain[version] = schema.StateUpgrader{Version: version, Type: cty.EmptyObject,
			Upgrade: func(ctx context.Context, stored map[string]any, meta any) (map[string]any, error) {
				if stored == nil || version < r.Version-1 {
					return stored, nil
				}
				if r.Upgrade != nil {
					r.Upgrade(stored)
				}
				if current, ok := meta.(*run); ok && r.InModel && current.controller != nil {
					addModelUUID(ctx, current, stored)
				}
				return stored, nil
			}}
	}
	return chain
}

// addModelUUID does its best: whatever it cannot find out, the next Read does.
func addModelUUID(ctx context.Context, current *run, stored storedObject) {
	name := stored.text("model")
	if name == "" || stored.text("model_uuid") != "" {
		return
	}
	model, err := current.controller.Model(current.checks.On(ctx), name)
	if err != nil {
		return
	}
	stored["model_uuid"] = model.UUID
	for _, prefix := range []string{"", "sshkey:"} {
		if rest, ok := strings.CutPrefix(stored.text("id"), prefix+name+":"); ok {
			stored["id"] = prefix + model.UUID + ":" + rest
			return
		}
	}
}
