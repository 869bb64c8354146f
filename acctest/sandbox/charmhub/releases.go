package charmhub

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juju/juju/charmhub/transport"
	"gopkg.in/yaml.v3"
)

const (
	lastOpenRevision        = 9999
	listedResourceRevisions = 10
	openStableRevision      = 3
)

// What a charm runs on if it does not say.
var (
	DefaultBases         = []string{"ubuntu@24.04", "ubuntu@22.04", "ubuntu@20.04", newestBase}
	DefaultArchitectures = []string{"amd64", "arm64"}
)

// newestBase is chosen for such a charm only on request, since it is not yet Juju's default.
const newestBase = "ubuntu@26.04"

// risks runs from the safest to the least safe.
var risks = []string{"stable", "candidate", "beta", "edge"}

// Revision says how one revision differs from the charm's folder.
type Revision struct {
	Bases         []string          `yaml:"bases"` // such as ubuntu@22.04
	Architectures []string          `yaml:"architectures"`
	Resources     map[string]int    `yaml:"resources"`
	Metadata      Overlay           `yaml:"metadata"`
	Config        Overlay           `yaml:"config"`
	Actions       Overlay           `yaml:"actions"`
	Files         map[string]string `yaml:"files"`
}

// Overlay is a YAML mapping to merge over one of a charm's files.
type Overlay string

// UnmarshalYAML keeps the mapping as text.
func (o *Overlay) UnmarshalYAML(node *yaml.Node) error {
	text, err := yaml.Marshal(node)
	*o = Overlay(text)
	return err
}

type release struct {
	Channel   string         `yaml:"channel"`
	Revision  int            `yaml:"revision"`
	Bases     []string       `yaml:"bases"`
	Resources map[string]int `yaml:"resources"`
}

// catalogue is the content of releases.yaml.
type catalogue struct {
	DefaultTrack string           `yaml:"default-track"`
	Revisions    map[int]Revision `yaml:"revisions"`
	Releases     []release        `yaml:"releases"`
	Resources    map[string][]int `yaml:"resources"`

	// open is set for a charm with no releases.yaml.
	open bool
}

type channel struct{ track, risk, branch string }

func (c channel) String() string {
	return strings.TrimSuffix(c.track+"/"+c.risk+"/"+c.branch, "/")
}

// short is the store's spelling, which leaves out the track latest.
func (c channel) short() string { return strings.TrimPrefix(c.String(), "latest/") }

func (c *catalogue) parseChannel(text string) (channel, error) {
	parts := strings.Split(cmp.Or(text, "stable"), "/")
	if slices.Contains(risks, parts[0]) {
		parts = slices.Insert(parts, 0, cmp.Or(c.DefaultTrack, "latest"))
	}
	if len(parts) == 1 {
		parts = append(parts, "stable")
	}
	if len(parts) > 3 || slices.Contains(parts, "") || !slices.Contains(risks, parts[1]) {
		return channel{}, fmt.Errorf("invalid channel %q", text)
	}
	parts = append(parts, "")
	return channel{parts[0], parts[1], parts[2]}, nil
}

// fallbacks lists the channels that answer for c, in the order tried.
func (c channel) fallbacks() []channel {
	var chain []channel
	if c.branch != "" {
		chain = append(chain, c)
	}
	for i := slices.Index(risks, c.risk); i >= 0; i-- {
		chain = append(chain, channel{track: c.track, risk: risks[i]})
	}
	return chain
}

func (c *catalogue) validate() error {
	for _, r := range c.Releases {
		if _, err := c.parseChannel(r.Channel); err != nil {
			return err
		}
		if !c.hasRevision(r.Revision) {
			return fmt.Errorf("channel %q holds revision %d, which is not among the revisions", r.Channel, r.Revision)
		}
	}
	return nil
}

func (c *catalogue) hasRevision(number int) bool {
	_, listed := c.Revisions[number]
	return listed || c.open && number >= 1 && number <= lastOpenRevision
}

// resourceRevisions lists the revisions of a resource, newest first.
func (c *catalogue) resourceRevisions(name string) []int {
	found := slices.Clone(c.Resources[name])
	for _, r := range c.Revisions {
		found = append(found, cmp.Or(r.Resources[name], 1))
	}
	for _, r := range c.Releases {
		if number, ok := r.Resources[name]; ok {
			found = append(found, number)
		}
	}
	for number := 1; c.open && number <= listedResourceRevisions; number++ {
		found = append(found, number)
	}
	slices.Sort(found)
	slices.Reverse(found)
	return slices.Compact(found)
}

func (c *catalogue) hasResourceRevision(name string, number int) bool {
	return c.open && number >= 0 && number <= lastOpenRevision || slices.Contains(c.resourceRevisions(name), number)
}

// head is what one channel holds for one base.
type head struct {
	channel   channel
	base      transport.Base
	revision  int
	resources map[string]int
}

// heads is the charm's channel map. A charm with every track open shows the
// track latest and the one asked about.
func (c *charm) heads(track string) []head {
	var heads []head
	for _, r := range slices.Backward(c.releases(track)) {
		ch, _ := c.parseChannel(r.Channel) // validated on entry
		for _, base := range c.bases(r.Revision) {
			released := len(r.Bases) == 0 || slices.Contains(r.Bases, base.Name+"@"+base.Channel)
			superseded := slices.ContainsFunc(heads, func(h head) bool { return h.channel == ch && h.base == base })
			if released && !superseded {
				heads = append(heads, head{ch, base, r.Revision, r.Resources})
			}
		}
	}
	slices.SortStableFunc(heads, func(a, b head) int {
		return cmp.Or(
			cmp.Compare(a.channel.track, b.channel.track),
			cmp.Compare(slices.Index(risks, a.channel.risk), slices.Index(risks, b.channel.risk)),
			cmp.Compare(c.preference(b), c.preference(a)))
	})
	return heads
}

// preference is greatest for the base that a client gets if it asks for none.
func (c *charm) preference(h head) string {
	if h.base.Name+"@"+h.base.Channel == newestBase && len(c.manifestBases) == 0 && len(c.Revisions[h.revision].Bases) == 0 {
		return ""
	}
	return h.base.Channel
}

func (c *charm) releases(track string) []release {
	if !c.open {
		return c.Releases
	}
	var all []release
	for _, track := range slices.Compact([]string{"latest", track}) {
		for i, risk := range risks {
			all = append(all, release{Channel: track + "/" + risk, Revision: openStableRevision + i})
		}
	}
	return append(all, c.Releases...)
}

// reachable lists the heads that answer for a channel, the preferred first.
func (c *charm) reachable(ch channel) []head {
	heads := c.heads(ch.track)
	var found []head
	for _, candidate := range ch.fallbacks() {
		for _, h := range heads {
			if h.channel == candidate {
				found = append(found, h)
			}
		}
	}
	return found
}

func (c *charm) bases(revision int) []transport.Base {
	spec := c.Revisions[revision]
	if len(spec.Bases) == 0 && len(spec.Architectures) == 0 && len(c.manifestBases) > 0 {
		return c.manifestBases
	}
	names, architectures := spec.Bases, spec.Architectures
	if len(names) == 0 {
		names = DefaultBases
	}
	var bases []transport.Base
	for _, name := range names {
		system, version, _ := strings.Cut(name, "@")
		bases = append(bases, onArchitectures(system, version, architectures)...)
	}
	return bases
}

func onArchitectures(system, version string, architectures []string) []transport.Base {
	if len(architectures) == 0 {
		architectures = DefaultArchitectures
	}
	var bases []transport.Base
	for _, architecture := range architectures {
		bases = append(bases, transport.Base{Name: system, Channel: version, Architecture: architecture})
	}
	return bases
}

// Publication is a change to the store at run time.
type Publication struct {
	// Charm names the charm. It is new if CopyOf is set.
	Charm string
	// CopyOf makes Charm a copy of another charm, releases included, so that a
	// test has a charm of its own to change, break and count.
	CopyOf string
	// Number is the revision to add or release. Zero adds nothing but the copy.
	Number int
	// Revision describes revision Number, unless that is described already.
	Revision Revision
	// Channels are pointed at revision Number.
	Channels []string
	// Resources are the resource revisions released with it.
	Resources map[string]int
}

// with returns the catalogue after a publication, leaving c alone.
func (c catalogue) with(p Publication) catalogue {
	if p.Number == 0 {
		return c
	}
	revisions := map[int]Revision{p.Number: p.Revision}
	maps.Copy(revisions, c.Revisions)
	c.Revisions = revisions
	c.Releases = slices.Clone(c.Releases)
	for _, name := range p.Channels {
		c.Releases = append(c.Releases, release{Channel: name, Revision: p.Number, Resources: p.Resources})
	}
	return c
}
