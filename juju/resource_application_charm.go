package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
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

func charmBlock() *schema.Schema {
	return blockList("The charm. Another name replaces the application; any other change refreshes it in place.", attributes{
		"name":    text("The charm's name in Charmhub. With `path` it may be left out.", optional, computed),
		"channel": text("The channel, such as `14/stable`. The default is the stable one of the charm's default track.", optional, computed, parsedBy(canon.Channel)),
		"revision": number("The revision. Left out, it is the channel's latest when the application is deployed "+
			"and whenever `channel` or `base` changes.", optional, computed, notNegative),
		"base":   text("The operating system, such as `ubuntu@24.04`. A change does not touch machines that exist.", optional, computed, parsedBy(canon.Base)),
		"series": text("The older way to write `base`, such as `noble`.", optional, computed, parsedBy(canon.BaseOfSeries)),
		"path":   text("A local charm archive, in place of one from Charmhub. New content refreshes the application.", optional),
	}, exactly(1))
}

func validateCharm(config shim.Value) error {
	if len(config.At("charm").List()) != 1 {
		return nil // unknown, or the SDK reports it
	}
	switch local := config.At(charmPath).String() != ""; {
	case config.At(charmPath).Blank() && config.At(charmName).Blank():
		return at("charm", errors.New("the charm needs a name or a path"))
	case local && config.At(charmChannel).String() != "":
		return at(charmChannel, errors.New("a local charm has no channel"))
	case local && config.At(charmRevision).Known() && !config.At(charmRevision).Null():
		return at(charmRevision, errors.New("the controller numbers a local charm's revisions"))
	}
	base, series := config.At(charmBase).String(), config.At(charmSeries).String()
	if base != "" && series != "" && series != "kubernetes" && !seriesNames(series, base) {
		return at(charmSeries, fmt.Errorf("series %q is not base %q; set only one of the two", series, base))
	}
	return nil
}

func seriesNames(series, base string) bool {
	ofSeries, err := canon.BaseOfSeries(series)
	return err == nil && canon.BaseEqual(ofSeries, base)
}

func planCharm(ctx context.Context, op *operation) error {
	if len(op.Config.At("charm").List()) == 0 { // a dynamic block that is not known yet
		if !op.Prior.Null() {
			op.Replace("charm")
		}
		return nil
	}
	// "" means unset, as null does.
	for _, path := range []string{charmName, charmChannel, charmBase, charmSeries} {
		if op.Config.At(path).Blank() {
			op.keepOrDecideLater(path)
		}
	}
	if err := planLocalCharm(op); err != nil {
		return at(charmPath, err)
	}
	planBase(op)
	if op.Prior.Null() {
		return nil
	}
	op.keepIf(charmName, client.SameCharm)
	if op.Changes(charmName) {
		op.Replace(charmName)
	}
	op.keepIf(charmChannel, func(written, stored string) bool {
		return canon.ChannelEqual(written, stored) || op.Memory.Imported && leadsToStoredChannel(ctx, op, written)
	})
	if !op.Changes("charm_hash") {
		op.Keep(charmPath)
	}
	if refreshesCharm(op) {
		planRefresh(op)
	}
	return nil
}

// keepOrDecideLater plans an attribute that the config leaves to Juju.
func (op *operation) keepOrDecideLater(path string) {
	if op.Prior.Null() {
		op.SetExactly(path, shim.Unknown)
	} else {
		op.Keep(path)
	}
}

func planLocalCharm(op *operation) error {
	path := op.Config.At(charmPath)
	switch {
	case path.Blank():
		op.Set("charm_hash", nil)
		return nil
	case !path.Known():
		op.Set("charm_hash", shim.Unknown)
		return nil
	}
	hash, err := client.HashFile(path.String())
	if err == nil && hash == op.Prior.At("charm_hash").String() {
		return nil
	}
	var local *client.Charm
	if err == nil {
		local, err = client.ReadLocalCharm(path.String())
	}
	switch name := op.Config.At(charmName).String(); {
	case err != nil && checksSkipped() && !op.Prior.Null():
		return nil
	case err != nil:
		return err
	case name != "" && name != local.Name:
		return fmt.Errorf("the archive holds charm %q, not %q", local.Name, name)
	}
	op.Set("charm_hash", hash)
	op.Set(charmName, local.Name)
	return nil
}

// planBase makes base and series agree, whichever of them is written.
func planBase(op *operation) {
	base, series := op.Config.At(charmBase), op.Config.At(charmSeries)
	switch {
	case base.Blank() && series.Blank():
	case base.Blank() && !series.Known():
		op.Set(charmBase, shim.Unknown)
	case base.Blank() && series.String() != "kubernetes" && series.String() != op.Prior.At(charmSeries).String():
		ofSeries, _ := canon.BaseOfSeries(series.String()) // validated
		op.Set(charmBase, ofSeries)
	}
	op.keepIf(charmBase, canon.BaseEqual)
	switch {
	case !op.Prior.Null() && !op.Changes(charmBase):
		op.Keep(charmSeries)
	case series.Blank():
		op.Set(charmSeries, shim.Unknown)
	}
}

// leadsToStoredChannel recognises the closed channel, or the bare risk, that an imported application was deployed from.
func leadsToStoredChannel(ctx context.Context, op *operation, channel string) bool {
	model, err := op.storedModelAtPlan(ctx, op.Prior)
	if err != nil {
		return false
	}
	release, err := model.Resolve(op.run.checks.On(ctx), client.CharmSpec{Name: op.text(charmName), Channel: channel, Base: op.Prior.At(charmBase).String()})
	return err == nil && canon.ChannelEqual(release.Channel, op.Prior.At("effective_channel").String())
}

func refreshesCharm(op *operation) bool {
	return op.Changes(charmChannel, charmRevision, charmBase, "charm_hash")
}

// planRefresh leaves to Juju what follows from a new charm.
func planRefresh(op *operation) {
	op.Set("effective_channel", shim.Unknown)
	if op.Config.At(charmRevision).Null() {
		op.Set(charmRevision, shim.Unknown)
	}
	changesSource := op.State.At("charm_hash").Blank() != op.Prior.At("charm_hash").Blank()
	if changesSource && op.Config.At(charmChannel).Blank() {
		op.Set(charmChannel, shim.Unknown)
	}
}

// charmSpec is the planned charm. Whatever the plan left unknown is Juju's to choose.
func charmSpec(op *operation) client.CharmSpec {
	spec := client.CharmSpec{Name: op.text(charmName), Base: op.text(charmBase), Arch: canon.ConstraintsArch(op.text("constraints"))}
	// The state may hold an older path to the same content.
	if spec.Path = op.Config.At(charmPath).String(); spec.Path != "" {
		return spec
	}
	spec.Channel = op.text(charmChannel)
	if revision := op.State.At(charmRevision); revision.Known() && !revision.Null() {
		spec.Revision = new(revision.Int())
	}
	return spec
}

func fillCharm(op *operation, release client.Release) {
	wanted := op.text(charmChannel)
	op.Fill(charmName, release.Name)
	op.Fill(charmChannel, release.Channel)
	op.Fill(charmRevision, release.Revision)
	op.Fill(charmBase, release.Base)
	op.Fill(charmSeries, canon.SeriesOfBase(release.Base))
	if !op.State.At("effective_channel").Known() && wanted != "" && release.Channel != "" && canon.ChannelRisk(wanted) != canon.ChannelRisk(release.Channel) {
		op.Warn(charmChannel, fmt.Sprintf("Channel %q of charm %q is closed", wanted, release.Name),
			fmt.Sprintf("Juju follows %q for %s. The attribute effective_channel shows it.", release.Channel, op.subject()))
	}
	op.Fill("effective_channel", release.Channel)
}

func readCharm(op *operation, app *client.Application) {
	if len(op.State.At("charm").List()) == 0 {
		op.Set("charm", []shim.Object{{}})
	}
	live := app.Charm
	if !client.SameCharm(op.text(charmName), live.Name) {
		op.Set(charmName, live.Name)
	}
	// The written channel stands for as long as Juju follows the one that it led to.
	followed := cmp.Or(op.text("effective_channel"), op.text(charmChannel))
	if op.text(charmChannel) == "" || !canon.ChannelEqual(followed, live.Channel) && !canon.ChannelEqual(op.text(charmChannel), live.Channel) {
		op.Set(charmChannel, live.Channel)
	}
	op.Set("effective_channel", live.Channel)
	if stored := op.State.At(charmRevision); !app.Local || !stored.Null() && stored.Int() != live.Revision {
		op.Set("charm_hash", nil) // somebody put another charm in place of the archive
	}
	op.Set(charmRevision, live.Revision)
	if !canon.BaseEqual(op.text(charmBase), live.Base) {
		op.Set(charmBase, live.Base)
	}
	if series := op.text(charmSeries); series != "kubernetes" && !seriesNames(series, live.Base) {
		op.Set(charmSeries, canon.SeriesOfBase(live.Base))
	}
}
