package lifecycle

import (
	"context"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// RawState is an object as a state file's JSON holds it.
type RawState map[string]any

// GetString returns "" for anything but a string.
func (o RawState) GetString(name string) string {
	value, _ := o[name].(string)
	return value
}

// StateUpgraders returns an upgrader for every version below current, since the SDK stops at a gap. Upstream changed shapes
// without changing the version, so only the last one does anything: it calls upgrade, which may be nil and must take any shape.
func (r *Resource) StateUpgraders(current int, upgrade func(RawState)) []schema.StateUpgrader {
	chain := make([]schema.StateUpgrader, current)
	for version := range chain {
		chain[version] = schema.StateUpgrader{Version: version, Type: cty.EmptyObject,
			Upgrade: func(ctx context.Context, stored map[string]any, meta any) (map[string]any, error) {
				if stored == nil || version < current-1 {
					return stored, nil
				}
				if upgrade != nil {
					upgrade(stored)
				}
				if meta, ok := meta.(*ProviderMeta); ok && r.InModel && meta.Controller != nil {
					addModelUUID(ctx, meta, stored)
				}
				return stored, nil
			}}
	}
	return chain
}

// addModelUUID completes state that names its model only by name. If the controller does not answer, the next Read does it.
func addModelUUID(ctx context.Context, meta *ProviderMeta, stored RawState) {
	name := stored.GetString("model")
	if name == "" || stored.GetString("model_uuid") != "" {
		return
	}
	model, err := meta.Controller.Model(meta.checkLimit.On(ctx), name)
	if err != nil {
		return
	}
	stored["model_uuid"] = model.UUID
	for _, prefix := range []string{"", "sshkey:"} {
		if rest, ok := strings.CutPrefix(stored.GetString("id"), prefix+name+":"); ok {
			stored["id"] = prefix + model.UUID + ":" + rest
			return
		}
	}
}
