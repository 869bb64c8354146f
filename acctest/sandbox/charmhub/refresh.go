package charmhub

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/juju/juju/charmhub/transport"
)

var (
	defaultFields = []string{"created-at", "download", "id", "license", "name", "publisher", "resources", "revision", "summary", "type", "version"}
	publisher     = map[string]string{"display-name": "Sandbox", "username": "sandbox"}
)

const license = "Apache-2.0"

// entity adds to Juju's type a field that the store offers and Juju does not ask for.
type entity struct {
	transport.RefreshEntity
	ActionsYAML string `json:"actions-yaml"`
}

type result struct {
	Result           string              `json:"result"`
	InstanceKey      string              `json:"instance-key"`
	ID               string              `json:"id,omitempty"`
	Name             string              `json:"name,omitempty"`
	Charm            json.RawMessage     `json:"charm,omitempty"`
	EffectiveChannel string              `json:"effective-channel,omitempty"`
	ReleasedAt       time.Time           `json:"released-at,omitzero"`
	Error            *transport.APIError `json:"error,omitempty"`
}

func (s *Store) serveRefresh(w http.ResponseWriter, r *http.Request) {
	var request transport.RefreshRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		writeError(w, refusal(transport.ErrorCodeBadArgument, "Invalid request: %v", err))
		return
	}
	if len(request.Fields) == 0 {
		request.Fields = defaultFields
	}
	names := make([]string, len(request.Actions))
	for i, action := range request.Actions {
		if action.Name != nil {
			names[i] = *action.Name
		} else if action.ID != nil {
			names[i] = s.nameOf(*action.ID)
		}
	}
	if s.intercept(w, r, names...) {
		return
	}
	results := make([]result, len(request.Actions))
	for i, action := range request.Actions {
		var err error
		if results[i], err = s.answer(origin(r), names[i], request, action); err != nil {
			results[i] = result{Result: "error", InstanceKey: action.InstanceKey, Name: names[i], Error: asAPIError(err)}
		}
	}
	writeJSON(w, http.StatusOK, struct {
		Results []result             `json:"results"`
		Errors  []transport.APIError `json:"error-list"`
	}{results, []transport.APIError{}})
}

func (s *Store) answer(origin, name string, request transport.RefreshRequest, action transport.RefreshRequestAction) (result, error) {
	if name == "" {
		return result{}, refusal(transport.ErrorCodeIDNotFound, "The Charm with the given ID was not found in the Store.")
	}
	c, err := s.byName(name)
	if err != nil {
		return result{}, err
	}
	if action, err = withContext(action, request.Context); err != nil {
		return result{}, err
	}
	found, err := c.resolve(action)
	if err != nil {
		return result{}, err
	}
	e, err := c.entity(origin, found, action.ResourceRevisions)
	if err != nil {
		return result{}, err
	}
	answer := result{Result: action.Action, InstanceKey: action.InstanceKey, ID: e.ID, Name: name}
	if action.Revision == nil {
		answer.EffectiveChannel, answer.ReleasedAt = found.channel.short(), releasedAt
	}
	answer.Charm, err = selectFields(e, request.Fields)
	return answer, err
}

// withContext fills in a refresh action from what the client says it has installed.
func withContext(action transport.RefreshRequestAction, contexts []transport.RefreshRequestContext) (transport.RefreshRequestAction, error) {
	switch action.Action {
	case "install", "download":
		return action, nil
	case "refresh":
	default:
		return action, refusal(transport.ErrorCodeBadArgument, "Unknown action %q.", action.Action)
	}
	for _, installed := range contexts {
		if installed.InstanceKey != action.InstanceKey {
			continue
		}
		if action.Channel == nil {
			action.Channel = &installed.TrackingChannel
		}
		if action.Base == nil {
			action.Base = &installed.Base
		}
		return action, nil
	}
	return action, refusal(transport.ErrorCodeMissingContext, "No context for instance key %q.", action.InstanceKey)
}

func (c *charm) resolve(action transport.RefreshRequestAction) (head, error) {
	if action.Revision != nil {
		return c.resolveRevision(*action.Revision)
	}
	if action.Base == nil {
		return head{}, refusal(transport.ErrorCodeMissingCharmBase, "A base is required with a channel.")
	}
	var name string
	if action.Channel != nil {
		name = *action.Channel
	}
	ch, err := c.parseChannel(name)
	if err != nil {
		return head{}, refusal(transport.ErrorCodeInvalidChannel, "Invalid channel %q.", name)
	}
	return c.resolveChannel(ch, *action.Base)
}

func (c *charm) resolveRevision(number int) (head, error) {
	if !c.hasRevision(number) {
		return head{}, revisionNotFound(c.heads("latest"))
	}
	for _, r := range slices.Backward(c.Releases) {
		if r.Revision == number {
			return head{revision: number, resources: r.Resources}, nil
		}
	}
	return head{revision: number}, nil
}

func (c *charm) resolveChannel(ch channel, base transport.Base) (head, error) {
	var others []transport.Base
	for _, h := range c.reachable(ch) {
		if h.base.Architecture == "all" {
			h.base.Architecture = base.Architecture
		}
		if h.base == base {
			return h, nil
		}
		if h.base.Architecture == base.Architecture && !slices.Contains(others, h.base) {
			others = append(others, h.base)
		}
	}
	if len(others) == 0 || base.Name != "NA" && base.Channel != "NA" {
		return head{}, revisionNotFound(c.heads("latest"))
	}
	err := refusal(transport.ErrorCodeInvalidCharmBase, "Invalid base: %s/%s/%s.", base.Name, base.Channel, base.Architecture)
	err.Extra.DefaultBases = others
	return head{}, err
}

func revisionNotFound(heads []head) error {
	err := refusal(transport.ErrorCodeRevisionNotFound, "No revision was found in the Store.")
	for _, h := range heads {
		err.Extra.Releases = append(err.Extra.Releases, transport.Release{Base: h.base, Channel: h.channel.short()})
	}
	return err
}

func (c *charm) entity(origin string, h head, pinned []transport.RefreshResourceRevision) (entity, error) {
	b, err := c.build(h.revision)
	if err != nil {
		return entity{}, err
	}
	chosen := map[string]int{}
	maps.Copy(chosen, h.resources)
	for _, pin := range pinned {
		if _, declared := b.meta.Resources[pin.Name]; !declared || !c.hasResourceRevision(pin.Name, pin.Revision) {
			return entity{}, refusal(transport.ErrorCodeCharmResourceNotFound,
				"Revision %d of resource %q was not found in the Store.", pin.Revision, pin.Name)
		}
		chosen[pin.Name] = pin.Revision
	}
	return entity{
		ActionsYAML: b.document(actionsFile),
		RefreshEntity: transport.RefreshEntity{
			Type:         transport.CharmType,
			ID:           charmID(c.name),
			Name:         c.name,
			Revision:     b.number,
			Version:      strconv.Itoa(b.number),
			Summary:      b.meta.Summary,
			License:      license,
			Publisher:    publisher,
			CreatedAt:    releasedAt,
			Bases:        c.bases(b.number),
			Download:     c.download(origin, b),
			Resources:    c.resources(origin, b, chosen),
			MetadataYAML: b.document(metadataFile),
			ConfigYAML:   b.document(configFile),
		},
	}, nil
}

// document returns one of a charm's YAML files. The store gives a missing one as an empty mapping.
func (b *build) document(path string) string {
	if f, ok := b.files[path]; ok {
		return string(f.data)
	}
	return "{}\n"
}
