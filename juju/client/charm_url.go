package client

import (
	"fmt"
	"path"
	"strings"

	"github.com/juju/charm/v12"
)

// charmStoreSchema starts the URL of a charm from the store that came before Charmhub. Juju 2.9 still runs such charms.
const charmStoreSchema = "cs"

// parseCharmURL also takes a URL of the Charm Store, such as "cs:~owner/focal/name-7", which Juju's own parser refuses.
func parseCharmURL(text string) (*charm.URL, error) {
	rest, fromCharmStore := strings.CutPrefix(text, charmStoreSchema+":")
	if !fromCharmStore {
		return charm.ParseURL(text)
	}
	url, err := charm.ParseURL("local:" + path.Base(rest))
	if err != nil {
		return nil, fmt.Errorf("charm URL %q does not end in a name and a revision", text)
	}
	url.Schema = charmStoreSchema
	return url, nil
}

// FromCharmStore reports whether the charm is from the store that came before Charmhub.
func (r Release) FromCharmStore() bool { return strings.HasPrefix(r.url, charmStoreSchema+":") }

// CheckRefreshTo refuses to look in Charmhub for a charm of the Charm Store, since the same name may be a stranger's there.
func (r Release) CheckRefreshTo(spec CharmSpec) error {
	if !r.FromCharmStore() || spec.Path != "" {
		return nil
	}
	return fmt.Errorf("its charm %q is from the Charm Store, and the provider cannot tell which charm of Charmhub is the same one: "+
		"move it with `juju refresh APPLICATION --switch ch:NAME`, and then give that name in the configuration", r.url)
}
