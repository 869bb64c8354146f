package juju

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

// importResourcePins stores the resources that are held at a revision of their own, so that a later refresh leaves them there.
// Uploads need no entry: a refresh never moves them, and Juju does not reveal where they came from.
func importResourcePins(ctx context.Context, op *lifecycle.Operation, app *client.Application) error {
	if !op.Importing || app.Local || app.Charm.FromCharmStore() {
		return nil
	}
	cached, err := op.Model.Resources(ctx, app.Name)
	resources := maps.Clone(cached)
	maps.DeleteFunc(resources, func(_ string, resource client.Resource) bool { return resource.Uploaded })
	if err != nil || len(resources) == 0 {
		return err
	}
	pins, err := op.Model.ResourcePins(op.WithCheckLimit(ctx), app, resources)
	reason := "Juju does not record pins, and the charm is not the latest of its channel."
	if err != nil { // an import must not need Charmhub
		pins, reason = client.ResourcePins{Unclear: slices.Sorted(maps.Keys(resources))}, lifecycle.FormatDetail(err)
	}
	live := map[string]lifecycle.RemoteValue{}
	for name, revision := range pins.Pinned {
		live[name] = lifecycle.RemoteValue{Text: strconv.Itoa(revision), Chosen: true}
	}
	op.ReadMap("resources", live)

	var unclear []string
	for _, name := range pins.Unclear {
		unclear = append(unclear, fmt.Sprintf("%s = %d", name, resources[name].Revision))
	}
	if len(unclear) > 0 {
		op.AddWarning("", "Cannot tell whether the resources of "+op.Subject()+" are pinned",
			reason+" These move with the next refresh, unless `resources` names them: "+lifecycle.JoinTruncated(unclear)+".")
	}
	return nil
}

// releaseImportedPins takes a null in `resources` as the way to drop a pin that the configuration never had.
func releaseImportedPins(op *lifecycle.Operation) {
	for name, source := range op.Config.At("resources").Entries() {
		if source.IsNull() {
			op.Claim("resources", name)
		}
	}
}

// warnOfImportedPins speaks up when the charm moves on and a resource stays behind that the configuration does not mention.
func warnOfImportedPins(op *lifecycle.Operation) {
	if op.PriorState.IsNull() || !refreshesCharm(op) {
		return
	}
	planned := op.NewState.At("resources").Map()
	for _, name := range op.Unclaimed("resources") {
		if revision, kept := planned[name]; kept {
			op.AddWarning("", fmt.Sprintf("Resource %q of %s stays at revision %s", name, op.Subject(), revision),
				"It was pinned when the application was imported. To let it follow the charm, set it to null in `resources`.")
		}
	}
}
