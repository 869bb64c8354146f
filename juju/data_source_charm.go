package juju

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/charmhub"
)

func init() { dataSources["juju_charm"] = dataSourceCharm }

func dataSourceCharm() *dataSource {
	return &dataSource{
		Kind: "charm", Name: nameAt("charm"),
		Description: "A revision of a charm in Charmhub, with its resources and endpoints. The provider asks the store itself, not the controller.",
		Schema: attributes{
			"charm":        text("The charm's name.", required),
			"channel":      text("The channel to look in. The default is `stable` on the charm's default track.", optional, computed, parsedBy(canon.Channel)),
			"base":         text("The operating system, such as `ubuntu@24.04`. The default is the store's first choice.", optional, computed, parsedBy(canon.Base)),
			"architecture": text("The architecture. The default is `amd64`.", optional),
			"revision":     number("The revision. If it is set, the channel, base and architecture play no part.", optional, computed, notNegative),
			"store_url":    text("The URL of the store's API. The default is the public Charmhub's.", optional, checkedBy(checkStoreURL)),
			"resources":    textMap("The revision of each resource, by name.", computed),
			"provides":     textMap("The interface of each endpoint that the charm provides, by name.", computed),
			"requires":     textMap("The interface of each endpoint that the charm requires, by name.", computed),
		},
		Read: readCharmData,
	}
}

func checkStoreURL(written string) error {
	parsed, err := url.Parse(written)
	if written != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New(`it must be a URL such as "https://store.example.com"`) // not quoted, since it may hold a password
	}
	return nil
}

func readCharmData(ctx context.Context, op *operation) error {
	channel, channelErr := canon.Channel(op.text("channel"))
	base, baseErr := canon.Base(op.text("base"))
	if err := cmp.Or(at("channel", channelErr), at("base", baseErr)); err != nil {
		return err
	}
	query := charmhub.Query{URL: op.text("store_url"), Name: op.text("charm"), Channel: channel, Base: base, Arch: op.text("architecture")}
	if revision := op.Config.At("revision"); !revision.Null() {
		query.Revision = new(revision.Int())
	}
	found, err := charmhub.LookUp(ctx, query)
	if err != nil {
		return err
	}
	revisions := make(map[string]string, len(found.Resources))
	for name, revision := range found.Resources {
		revisions[name] = strconv.Itoa(revision)
	}
	op.setID(query.Name, strconv.Itoa(found.Revision))
	op.Set("revision", found.Revision)
	op.Set("channel", cmp.Or(op.text("channel"), found.Channel))
	op.Set("base", cmp.Or(op.text("base"), found.Base))
	op.SetExactly("resources", revisions)
	op.SetExactly("provides", found.Provides)
	op.SetExactly("requires", found.Requires)
	return nil
}
