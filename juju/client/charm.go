package client

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/charm/v12"
	"github.com/juju/juju/core/arch"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/charmhub"
	"terraform-provider-juju/juju/client/transport"
)

// CharmSpec says which charm is wanted. Empty fields take Juju's defaults.
type CharmSpec struct {
	Name, Channel, Base, Arch string
	// Revision is nil for the channel's latest.
	Revision *int
	// Path names a local archive, in place of a charm from Charmhub.
	Path string
}

// Release is the revision that a CharmSpec stands for.
type Release struct {
	Name, Base string
	// Channel is the one that Juju follows. It differs from the wanted one if that is closed.
	Channel  string
	Revision int

	url    string
	origin params.CharmOrigin
}

// charmCache remembers what a run has learned about charms.
type charmCache struct {
	releases memo[Release]
	metadata memo[*Charm]
	stores   charmhub.MetadataReader
}

// Resolve asks the controller which revision it would deploy, once for each charm in a run.
func (m *Model) Resolve(ctx context.Context, spec CharmSpec) (Release, error) {
	spec, err := m.withModelDefaults(ctx, spec)
	if err != nil {
		return Release{}, err
	}
	return m.resolveOnce(ctx, spec)
}

// ResolveWithResources is Resolve for a deploy, or for a refresh that moves resources. Juju looks for those in the channel
// even if the revision is pinned, so the channel must hold some revision for the platform.
func (m *Model) ResolveWithResources(ctx context.Context, spec CharmSpec) (Release, error) {
	release, err := m.Resolve(ctx, spec)
	if err != nil || spec.Revision == nil {
		return release, err
	}
	if modern, err := m.Can(ctx, transport.DeployFromRepository); err != nil || !modern {
		return release, err
	}
	spec.Revision, spec.Channel = nil, release.Channel
	if _, err := m.Resolve(ctx, spec); err != nil {
		return release, fmt.Errorf("a pinned revision also needs a channel in which the charm is released, and a channel without "+
			"a track then means the track \"latest\": %w", err)
	}
	return release, nil
}

// ResolveOnAnyPlatform is Resolve for a charm whose machines or model are not known yet. An empty base or architecture
// stands for any that the charm has, and not for the model's default.
func (m *Model) ResolveOnAnyPlatform(ctx context.Context, spec CharmSpec) (Release, error) {
	if spec.Arch != "" {
		return m.resolveOnce(ctx, spec)
	}
	var refusal error
	for _, spec.Arch = range arch.AllSupportedArches {
		release, err := m.resolveOnce(ctx, spec)
		if err == nil || IsUnanswered(err) {
			return release, err
		}
		refusal = cmp.Or(refusal, err)
	}
	return Release{}, refusal
}

func (m *Model) resolveOnce(ctx context.Context, spec CharmSpec) (Release, error) {
	revision := "latest"
	if spec.Revision != nil {
		revision = fmt.Sprint(*spec.Revision)
	}
	key := strings.Join([]string{"charm", spec.Name, spec.Channel, revision, spec.Base, spec.Arch, m.UUID}, " ")
	return m.client.charms.releases.get(ctx, key, func() (Release, error) { return m.resolve(ctx, spec) })
}

// resolvedCharm is an answer to Charms.ResolveCharms, which up to Juju 3.2 names series in place of bases.
type resolvedCharm struct {
	params.ResolveCharmWithChannelResult
	SupportedSeries []string `json:"supported-series"`
}

// bases lists those that the charm supports, its default first.
func (r resolvedCharm) bases() (bases []string) {
	for _, base := range r.SupportedBases {
		bases = append(bases, baseText(base))
	}
	for _, series := range r.SupportedSeries {
		if base, _ := canon.BaseOfSeries(series); base != "" { // no configuration can ask for a series that has no base
			bases = append(bases, base)
		}
	}
	if len(bases) == 0 && r.Origin.Base.Name != "" {
		return []string{baseText(r.Origin.Base)}
	}
	return bases
}

func (m *Model) resolve(ctx context.Context, spec CharmSpec) (Release, error) {
	origin, err := requestedOrigin(spec)
	if err != nil {
		return Release{}, err
	}
	args := params.ResolveCharmsWithChannel{
		Resolve: []params.ResolveCharmWithChannel{{Reference: "ch:" + CharmName(spec.Name), Origin: origin}},
	}
	item, err := readOne(ctx, m.session, "Charms", "ResolveCharms", args, func(r resolvedCharm) *params.Error { return r.Error })
	if err != nil {
		wanted := fmt.Sprintf("charm %q in channel %q", spec.Name, cmp.Or(spec.Channel, "stable"))
		if spec.Base != "" { // Juju 2.9 does not say so when the base is what has no release
			wanted += " for " + spec.Base
		}
		return Release{}, fmt.Errorf("looking for %s: %w", wanted, err)
	}
	if item.Origin.Type == "bundle" {
		return Release{}, fmt.Errorf("%q is a bundle, not a charm", spec.Name)
	}
	url, err := charm.ParseURL(item.URL)
	if err != nil {
		return Release{}, err
	}
	base, err := chooseBase(spec, item.bases())
	if err != nil {
		return Release{}, err
	}
	item.Origin.Base = baseArg(base)
	return Release{
		Name: url.Name, Base: base, Channel: channelOf(item.Origin), Revision: url.Revision, url: item.URL, origin: item.Origin,
	}, nil
}

// CharmName drops the schema that Juju's CLI allows before a charm's name.
func CharmName(name string) string { return strings.TrimPrefix(name, "ch:") }

// SameCharm reports whether two names mean one charm.
func SameCharm(a, b string) bool { return CharmName(a) == CharmName(b) }

func (m *Model) withModelDefaults(ctx context.Context, spec CharmSpec) (CharmSpec, error) {
	if spec.Arch == "" {
		modelConstraints, err := m.constraints.Recent(ctx)
		if err != nil {
			return spec, err
		}
		spec.Arch = cmp.Or(canon.ConstraintsArch(modelConstraints), "amd64")
	}
	if spec.Base != "" {
		return spec, nil
	}
	base, baseErr := m.setting(ctx, "default-base")
	if baseErr != nil {
		return spec, baseErr
	}
	series, err := m.setting(ctx, "default-series")
	spec.Base = canon.DefaultBase(base, series)
	return spec, err
}

// chooseBase returns the base to deploy on, or a BaseError. The check is needed because the controller silently
// resolves another base when the charm lacks the wanted one.
func chooseBase(spec CharmSpec, supported []string) (string, error) {
	switch {
	case spec.Base == "" && len(supported) == 0:
		return "", fmt.Errorf("the controller reports no base for charm %q: set base in the charm block", spec.Name)
	case spec.Base == "":
		return supported[0], nil
	case len(supported) > 0 && !hasBase(supported, spec.Base):
		return "", &BaseError{Charm: spec.Name, Base: spec.Base, Supported: supported}
	}
	return canon.Base(spec.Base)
}

func hasBase(bases []string, wanted string) bool {
	return slices.ContainsFunc(bases, func(base string) bool { return canon.BaseEqual(base, wanted) })
}

// BaseError says that a charm does not run on a base.
type BaseError struct {
	Charm, Base string
	Supported   []string
}

func (e *BaseError) Error() string {
	return fmt.Sprintf("charm %q does not support base %q; it supports %s", e.Charm, e.Base,
		strings.Join(slices.Compact(slices.Sorted(slices.Values(e.Supported))), ", "))
}

func requestedOrigin(spec CharmSpec) (params.CharmOrigin, error) {
	channel, err := charm.ParseChannelNormalize(cmp.Or(spec.Channel, "stable"))
	if err != nil {
		return params.CharmOrigin{}, err
	}
	return params.CharmOrigin{
		Source:       "charm-hub",
		Risk:         string(channel.Risk),
		Track:        optional(channel.Track),
		Branch:       optional(channel.Branch),
		Revision:     spec.Revision,
		Architecture: spec.Arch,
		Base:         baseArg(spec.Base),
	}, nil
}

func channelOf(origin params.CharmOrigin) string {
	channel := charm.Channel{Risk: charm.Risk(origin.Risk)}
	if origin.Track != nil {
		channel.Track = *origin.Track
	}
	if origin.Branch != nil {
		channel.Branch = *origin.Branch
	}
	return channel.String()
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func baseArg(base string) params.Base {
	name, channel, _ := strings.Cut(base, "@")
	return params.Base{Name: name, Channel: channel}
}

// baseText also gives Juju 3's spelling of two bases of Juju 2.9: "kubernetes@kubernetes" and "centos@centos7".
func baseText(base params.Base) string {
	channel := strings.TrimSuffix(base.Channel, "/stable")
	if ofSeries, _ := canon.BaseOfSeries(channel); base.Name == "" || ofSeries != "" {
		return ofSeries
	}
	return base.Name + "@" + channel
}

type addCharmArgs struct {
	URL    string           `json:"url"`
	Origin originWithSeries `json:"charm-origin"`
}

// originWithSeries has a field that Juju 2.9 demands, and that later versions ignore.
type originWithSeries struct {
	params.CharmOrigin
	Series string `json:"series,omitempty"`
}

// addCharm makes the wanted charm available in the model, and returns it.
func (m *Model) addCharm(ctx context.Context, spec CharmSpec) (Release, error) {
	if spec.Path != "" {
		return m.uploadCharm(ctx, spec)
	}
	release, err := m.Resolve(ctx, spec)
	if err != nil {
		return release, err
	}
	if release.url, err = m.urlForController(ctx, release); err != nil {
		return release, err
	}
	// Two requests to add one charm collide.
	unlock, err := m.client.locks.Lock(ctx, "charm", release.Name, m.UUID)
	if err != nil {
		return release, err
	}
	defer unlock()
	args := addCharmArgs{URL: release.url, Origin: originWithSeries{release.origin, canon.SeriesOfBase(release.Base)}}
	err = m.session.Write(ctx, func(conn *transport.Conn) error {
		reply, err := call[params.CharmOriginResult](conn, "Charms", "AddCharm", args)
		if err == nil && reply.Error != nil {
			return reply.Error
		}
		release.origin = reply.Origin
		return err
	})
	release.origin.Base = baseArg(release.Base)
	return release, err
}

// urlForController adds the series, which Juju 2.9 takes from the charm's URL.
func (m *Model) urlForController(ctx context.Context, release Release) (string, error) {
	modern, err := m.Can(ctx, transport.DeployFromRepository)
	if err != nil || modern {
		return release.url, err
	}
	url, err := charm.ParseURL(release.url)
	if err != nil {
		return "", err
	}
	if url.Series != "kubernetes" {
		url.Series = cmp.Or(canon.SeriesOfBase(release.Base), url.Series)
	}
	return url.String(), nil
}
