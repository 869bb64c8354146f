package charmhub

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/juju/juju/charmhub/transport"
)

type info struct {
	Type           transport.Type   `json:"type"`
	ID             string           `json:"id"`
	Name           string           `json:"name"`
	Result         transport.Entity `json:"result"`
	ChannelMap     []infoRelease    `json:"channel-map"`
	DefaultRelease infoRelease      `json:"default-release,omitzero"`
}

type infoRelease struct {
	Channel   transport.Channel            `json:"channel"`
	Revision  infoRevision                 `json:"revision"`
	Resources []transport.ResourceRevision `json:"resources"`
}

type infoRevision struct {
	transport.InfoRevision
	ActionsYAML string `json:"actions-yaml"`
}

func serveInfo(w http.ResponseWriter, r *http.Request, c *charm) error {
	query := r.URL.Query()
	ch, err := c.parseChannel(query.Get("channel"))
	if err != nil {
		return refusal(transport.ErrorCodeInvalidChannel, "Invalid channel %q.", query.Get("channel"))
	}
	heads, defaults := c.heads(ch.track), c.reachable(ch)
	if len(defaults) == 0 && query.Get("channel") == "" {
		defaults = heads
	}
	response := info{Type: transport.CharmType, ID: charmID(c.name), Name: c.name}
	for _, h := range heads {
		release, b, err := c.infoRelease(origin(r), h)
		if err != nil {
			return err
		}
		response.ChannelMap = append(response.ChannelMap, release)
		if len(defaults) > 0 && h.channel == defaults[0].channel && h.base == defaults[0].base {
			response.DefaultRelease = release
			response.Result = transport.Entity{Summary: b.meta.Summary, Description: b.meta.Description, License: license, Publisher: publisher}
		}
	}
	body, err := selectFields(response, append(strings.Split(query.Get("fields"), ","), "type", "id", "name"))
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, body)
	return nil
}

func (c *charm) infoRelease(origin string, h head) (infoRelease, *build, error) {
	b, err := c.build(h.revision)
	if err != nil {
		return infoRelease{}, nil, err
	}
	date := releasedAt.Format(time.RFC3339)
	return infoRelease{
		Channel:   transport.Channel{Name: h.channel.short(), Track: h.channel.track, Risk: h.channel.risk, Base: h.base, ReleasedAt: date},
		Resources: c.resources(origin, b, h.resources),
		Revision: infoRevision{
			ActionsYAML: b.document(actionsFile),
			InfoRevision: transport.InfoRevision{
				Revision:     b.number,
				Version:      strconv.Itoa(b.number),
				CreatedAt:    date,
				Bases:        c.bases(b.number),
				Download:     c.download(origin, b),
				MetadataYAML: b.document(metadataFile),
				ConfigYAML:   b.document(configFile),
			},
		},
	}, b, nil
}
