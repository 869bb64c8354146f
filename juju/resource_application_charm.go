package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

const (
	charmName     = "charm.0.name"
	charmChannel  = "charm.0.channel"
	charmRevision = "charm.0.revision"
	charmBase     = "charm.0.base"
	charmSeries   = "charm.0.series"
	charmPath     = "charm.0.path"
)

func charmSchema() *schema.Schema {
	return &schema.Schema{
		Type:     schema.TypeList,
		Optional: true,
		MaxItems: 1,
		Description: "The charm to deploy. Set either this block or `local_charm`. A different `name` replaces the " +
			"application, and a different `base` sometimes does. Any other change refreshes the charm in place.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name": {
				Type:        schema.TypeString,
				Optional:    true,
				Computed:    true,
				Description: "The charm's name in Charmhub. It is optional if `path` is set.",
			},
			"channel": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Channel),
				Description:      "The channel, such as `14/stable`. The default is `stable` on the charm's default track.",
			},
			"revision": {
				Type:             schema.TypeInt,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateNotNegative,
				Description: "The charm's revision. If it is not set, Juju picks the channel's latest revision when the " +
					"application is deployed, and again whenever `channel` or `base` changes. A new release in the channel " +
					"does not by itself cause a refresh.",
			},
			"base": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Base),
				Description: "The operating system, such as `ubuntu@24.04`. A change does not upgrade existing machines. In " +
					"a machine model, it replaces the application if the charm revision for the new base does not also " +
					"support the old base.",
			},
			"series": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.BaseOfSeries),
				Description:      "An older alternative to `base`: the release's code name, such as `noble`.",
			},
			"path": {
				Type:     schema.TypeString,
				Optional: true,
				Description: "The path of a packed `.charm` file to deploy instead of a charm from Charmhub. When the file's " +
					"content changes, the application is refreshed.",
			},
		}},
	}
}

func validateCharm(op *lifecycle.Operation) error {
	if err := requireOneCharmBlock(op.Config); err != nil || len(op.Config.At("charm").List()) != 1 {
		return err // unknown, or the SDK reports it
	}
	switch local := op.Config.At(charmPath).AsString() != ""; {
	case op.Config.At(charmPath).IsEmpty() && op.Config.At(charmName).IsEmpty():
		return lifecycle.AttributeError("charm", errors.New("the charm needs a name or a path"))
	case local && op.Config.At(charmChannel).AsString() != "":
		return lifecycle.AttributeError(charmChannel, errors.New("a local charm has no channel; remove either channel or path"))
	case local && op.Config.At(charmRevision).IsSet():
		return lifecycle.AttributeError(charmRevision, errors.New("revision cannot be set for a local charm, because the "+
			"controller assigns it; remove either revision or path"))
	}
	base, series := op.Config.At(charmBase).AsString(), op.Config.At(charmSeries).AsString()
	if base != "" && series != "" && series != "kubernetes" && !seriesMatchesBase(series, base) {
		return lifecycle.AttributeError(charmSeries,
			fmt.Errorf("series %q does not match base %q; set only one of the two", series, base))
	}
	return nil
}

func seriesMatchesBase(series, base string) bool {
	ofSeries, err := canon.BaseOfSeries(series)
	return err == nil && canon.BaseEqual(ofSeries, base)
}

func planCharm(ctx context.Context, op *lifecycle.Operation) error {
	if len(op.Config.At("charm").List()) == 0 { // a dynamic block that is not known yet
		op.Set("charm_hash", shim.Unknown)
		op.Set("effective_channel", shim.Unknown)
		return nil
	}
	// "" means unset, as null does.
	for _, path := range []string{charmName, charmChannel, charmBase, charmSeries} {
		if op.Config.At(path).IsEmpty() {
			op.UsePriorOrUnknown(path)
		}
	}
	if err := planLocalCharm(op); err != nil {
		return lifecycle.AttributeError(charmPath, err)
	}
	planBase(op)
	if op.PriorState.IsNull() {
		return nil
	}
	op.UsePriorIf(charmName, client.SameCharm)
	op.ForceNewIfChanged(charmName)
	op.UsePriorIf(charmChannel, func(written, stored string) bool { return followsChannel(ctx, op, written, stored) })
	if !op.HasChange("charm_hash") {
		op.UsePrior(charmPath)
	}
	if refreshesCharm(op) {
		planRefresh(op)
		planNewBase(ctx, op)
	}
	return nil
}

func planLocalCharm(op *lifecycle.Operation) error {
	path := op.Config.At(charmPath)
	switch {
	case path.IsEmpty() && op.PriorState.At("charm_hash").IsEmpty() && !op.PriorState.At(localCharmPathHash).IsEmpty():
		// A move to Charmhub normally shows as charm_hash becoming null, but upstream's state has no charm_hash.
		op.Set("charm_hash", shim.Unknown)
		return nil
	case path.IsEmpty():
		op.Set("charm_hash", nil)
		return nil
	case !path.IsWhollyKnown():
		op.Set("charm_hash", shim.Unknown)
		return nil
	}
	hash, err := client.HashFile(path.AsString())
	if err == nil && isStoredArchive(op, path.AsString(), hash) {
		return nil
	}
	var local *client.Charm
	if err == nil {
		local, err = client.ReadLocalCharm(path.AsString())
	}
	switch name := op.Config.At(charmName).AsString(); {
	case err != nil && lifecycle.ChecksSkipped() && !op.PriorState.IsNull():
		return nil
	case err != nil:
		return err
	case name != "" && name != local.Name:
		return fmt.Errorf("the file contains charm %q, not %q; correct the charm's name or its path", local.Name, name)
	}
	op.Set("charm_hash", hash)
	op.Set(charmName, local.Name)
	return nil
}

// planBase makes base and series agree, whichever of them is written.
func planBase(op *lifecycle.Operation) {
	base, series := op.Config.At(charmBase), op.Config.At(charmSeries)
	switch {
	case base.IsEmpty() && series.IsEmpty():
	case base.IsEmpty() && !series.IsWhollyKnown():
		op.Set(charmBase, shim.Unknown)
	case base.IsEmpty() && series.AsString() != "kubernetes" && series.AsString() != op.PriorState.At(charmSeries).AsString():
		ofSeries, _ := canon.BaseOfSeries(series.AsString()) // validated
		op.Set(charmBase, ofSeries)
	}
	op.UsePriorIf(charmBase, canon.BaseEqual)
	switch {
	case !op.PriorState.IsNull() && !op.HasChange(charmBase):
		op.UsePrior(charmSeries)
	case series.IsEmpty():
		op.Set(charmSeries, shim.Unknown)
	}
}

// followsChannel reports whether the stored application follows the written channel already.
func followsChannel(ctx context.Context, op *lifecycle.Operation, written, stored string) bool {
	followed := cmp.Or(op.PriorState.At("effective_channel").AsString(), stored)
	switch {
	case !canon.ChannelEqual(written, stored):
		// An import stores the channel that Juju follows. The user may have asked for another that resolves to it: a closed
		// channel, or one without a track.
		if !op.Imported() {
			return false
		}
		resolved, err := resolveChannel(ctx, op, written)
		return err == nil && canon.ChannelEqual(resolved, followed)
	case canon.ChannelTrack(written) == canon.ChannelTrack(stored):
		return true
	case canon.ChannelTrack(written) != "", op.Config.At(charmRevision).IsSet():
		// When a revision is given too, Juju reads a channel without a track, such as "stable", as being on "latest".
		return sameTrack(written, followed)
	}
	// The configuration has dropped the track "latest", and so now means the charm's default track, which may be another one.
	resolved, err := resolveChannel(ctx, op, written)
	return err == nil && sameTrack(resolved, followed) || client.IsUnanswered(err) || op.Meta.Controller == nil
}

// sameTrack compares channels as Juju reports them, where no track means "latest".
func sameTrack(a, b string) bool {
	return cmp.Or(canon.ChannelTrack(a), "latest") == cmp.Or(canon.ChannelTrack(b), "latest")
}

// resolveChannel returns the channel that Juju would follow if the stored application were given this one.
func resolveChannel(ctx context.Context, op *lifecycle.Operation, channel string) (string, error) {
	ctx = lifecycle.WithOwnCheckLimit(ctx)
	model, err := op.ModelOf(ctx, op.PriorState)
	if err != nil {
		return "", err
	}
	release, err := model.ResolveOnAnyPlatform(ctx, client.CharmSpec{
		Name: op.PriorState.At(charmName).AsString(), Channel: channel, Base: op.PriorState.At(charmBase).AsString(),
	})
	return release.Channel, err
}

// planNewBase replaces an application on machines if the revision for its new base does not run on the old one, since Juju
// refuses that refresh. Without an answer the plan is a refresh, which can fail but loses nothing.
func planNewBase(ctx context.Context, op *lifecycle.Operation) {
	if !op.HasChange(charmBase) || !op.NewState.At(charmBase).IsWhollyKnown() || len(op.ForceNewPaths()) > 0 {
		return
	}
	ctx = lifecycle.WithOwnCheckLimit(ctx)
	model, err := op.ModelOf(ctx, op.PriorState)
	if err != nil || model.Kubernetes() {
		return
	}
	live, err := model.Application(ctx, op.PriorState.At("name").AsString())
	if err != nil {
		return
	}
	if next, err := charmAfterRefresh(ctx, op, model, live); err == nil && next != nil && !next.RunsOn(live.Charm.Base) {
		op.ForceNew(charmBase)
	}
}

func refreshesCharm(op *lifecycle.Operation) bool {
	return op.HasChange(charmChannel, charmRevision, charmBase, "charm_hash")
}

// planRefresh marks as unknown what Juju chooses in a refresh of the charm.
func planRefresh(op *lifecycle.Operation) {
	op.Set("effective_channel", shim.Unknown)
	if op.Config.At(charmRevision).IsNull() {
		op.Set(charmRevision, shim.Unknown)
	}
	changesSource := op.NewState.At("charm_hash").IsEmpty() != op.PriorState.At("charm_hash").IsEmpty()
	if changesSource && op.Config.At(charmChannel).IsEmpty() {
		op.Set(charmChannel, shim.Unknown)
	}
}

// charmSpec is the planned charm. Whatever the plan left unknown is Juju's to choose.
func charmSpec(op *lifecycle.Operation) client.CharmSpec {
	spec := client.CharmSpec{
		Name: op.GetString(charmName), Base: op.GetString(charmBase), Arch: canon.ConstraintsArch(op.GetString("constraints")),
	}
	// The state may hold an older path to the same content.
	if spec.Path = op.Config.At(charmPath).AsString(); spec.Path != "" {
		return spec
	}
	spec.Channel = op.GetString(charmChannel)
	if revision := op.NewState.At(charmRevision); revision.IsSet() {
		spec.Revision = new(revision.AsInt())
	}
	return spec
}

func fillCharm(op *lifecycle.Operation, release client.Release) {
	wanted := op.GetString(charmChannel)
	op.SetIfUnknown(charmName, release.Name)
	op.SetIfUnknown(charmChannel, release.Channel)
	op.SetIfUnknown(charmRevision, release.Revision)
	op.SetIfUnknown(charmBase, release.Base)
	op.SetIfUnknown(charmSeries, canon.SeriesOfBase(release.Base))
	op.SetIfUnknown(localCharmBase, release.Base)
	fellThrough := wanted != "" && release.Channel != "" && canon.ChannelRisk(wanted) != canon.ChannelRisk(release.Channel)
	if fellThrough && !op.NewState.At("effective_channel").IsWhollyKnown() {
		op.AddWarning(charmChannel, fmt.Sprintf("Channel %q of charm %q is closed", wanted, release.Name),
			fmt.Sprintf("Juju tracks channel %q for %s instead. The attribute effective_channel shows the channel in use.",
				release.Channel, op.Subject()))
	}
	op.SetIfUnknown("effective_channel", release.Channel)
}

func readCharm(op *lifecycle.Operation, app *client.Application) {
	if len(op.NewState.At("charm").List()) == 0 {
		op.Set("charm", []shim.Object{{}})
	}
	live := app.Charm
	if !client.SameCharm(op.GetString(charmName), live.Name) {
		op.Set(charmName, live.Name)
	}
	// Juju may follow another channel than the configured one, such as stable for a closed beta.
	// The configured one stays in the state until Juju follows yet another.
	followed := cmp.Or(op.GetString("effective_channel"), op.GetString(charmChannel))
	unchanged := canon.ChannelEqual(followed, live.Channel) ||
		sameTrack(followed, live.Channel) && canon.ChannelEqual(op.GetString(charmChannel), live.Channel)
	if op.GetString(charmChannel) == "" || !unchanged {
		op.Set(charmChannel, live.Channel)
	}
	op.Set("effective_channel", live.Channel)
	stored := op.NewState.At(charmRevision)
	if refreshedElsewhere := !stored.IsNull() && stored.AsInt() != live.Revision; refreshedElsewhere || !app.Local {
		// The application no longer runs the uploaded file. Clearing the hashes makes the next plan upload it again.
		for _, path := range []string{"charm_hash", localCharmPathHash, localCharmOriginHash} {
			op.Set(path, nil)
		}
	}
	op.Set(charmRevision, live.Revision)
	if !canon.BaseEqual(op.GetString(charmBase), live.Base) {
		op.Set(charmBase, live.Base)
	}
	if series := op.GetString(charmSeries); series != "kubernetes" && !seriesMatchesBase(series, live.Base) {
		op.Set(charmSeries, canon.SeriesOfBase(live.Base))
	}
}
