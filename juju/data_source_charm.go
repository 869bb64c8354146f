package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/charmhub"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceCharm() shim.Resource {
	d := &lifecycle.DataSource{Kind: "charm", Name: lifecycle.NameFrom("charm")}
	return d.Define(&schema.Resource{
		Description: "Looks up a revision of a charm in Charmhub, with its resources and endpoints. The provider contacts " +
			"Charmhub directly, not through the controller.",

		ReadWithoutTimeout: d.Read(dataSourceCharmRead),

		Schema: map[string]*schema.Schema{
			"charm": {
				Type:        schema.TypeString,
				Required:    true,
				Description: "The charm's name.",
			},
			"channel": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Channel),
				Description: "The channel to look in, such as `14/stable`. The default is `stable` on the charm's default " +
					"track.",
			},
			"base": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Base),
				Description: "The operating system, such as `ubuntu@24.04`. The default is the first base that Charmhub " +
					"lists for the charm.",
			},
			"architecture": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "The architecture. The default is `amd64`.",
			},
			"revision": {
				Type:             schema.TypeInt,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateNotNegative,
				Description: "The charm's revision. If you set it, `channel`, `base` and `architecture` do not affect which " +
					"revision is read.",
			},
			"store_url": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(checkStoreURL),
				Description: "The URL of the Charmhub API. The default is the public Charmhub. If the environment variable " +
					"`CHARMHUB_URL` is set, it is used in place of the public Charmhub, even where this attribute names that " +
					"explicitly.",
			},
			"resources": {
				Type:        schema.TypeMap,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The revision of each of the charm's resources, keyed by resource name.",
			},
			"provides": {
				Type:        schema.TypeMap,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The interface of each endpoint that the charm provides, keyed by endpoint name.",
			},
			"requires": {
				Type:        schema.TypeMap,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The interface of each endpoint that the charm requires, keyed by endpoint name.",
			},
		},
	})
}

func checkStoreURL(written string) error {
	parsed, err := url.Parse(written)
	if written != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New(`it must be a URL such as "https://store.example.com"`) // not quoted, since it may hold a password
	}
	return nil
}

// storeURL returns the store to ask, or "" for the public Charmhub. CHARMHUB_URL, which `juju info` also reads, takes the
// place of the public one, so that a module can be pointed at another store without editing it.
func storeURL(written string) (string, error) {
	if written != "" && !charmhub.IsPublic(written) {
		return written, nil
	}
	store := strings.TrimSpace(os.Getenv("CHARMHUB_URL"))
	if err := checkStoreURL(store); err != nil {
		return "", fmt.Errorf("CHARMHUB_URL is not valid: %w", err)
	}
	return cmp.Or(store, written), nil
}

func dataSourceCharmRead(ctx context.Context, op *lifecycle.Operation) error {
	channel, channelErr := canon.Channel(op.GetString("channel"))
	base, baseErr := canon.Base(op.GetString("base"))
	store, storeErr := storeURL(op.GetString("store_url"))
	err := cmp.Or(lifecycle.AttributeError("channel", channelErr), lifecycle.AttributeError("base", baseErr), storeErr)
	if err != nil {
		return err
	}
	query := charmhub.Query{
		URL: store, Name: op.GetString("charm"), Channel: channel, Base: base,
		Arch: op.GetString("architecture"),
	}
	if revision := op.Config.At("revision"); !revision.IsNull() {
		query.Revision = new(revision.AsInt())
	}
	found, err := charmhub.LookUp(ctx, query)
	if err != nil {
		return err
	}
	revisions := make(map[string]string, len(found.Resources))
	for name, revision := range found.Resources {
		revisions[name] = strconv.Itoa(revision)
	}
	op.SetID(query.Name, strconv.Itoa(found.Revision))
	op.Set("revision", found.Revision)
	op.Set("channel", cmp.Or(op.GetString("channel"), found.Channel))
	op.Set("base", cmp.Or(op.GetString("base"), found.Base))
	op.SetExactly("resources", revisions)
	op.SetExactly("provides", found.Provides)
	op.SetExactly("requires", found.Requires)
	return nil
}
