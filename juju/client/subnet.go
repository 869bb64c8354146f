package client

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/core/network"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// Subnet is what Juju knows of one subnet. The provider IDs are the cloud's own, and are "" where the cloud has none.
type Subnet struct {
	CIDR, Space, Life                              string
	ProviderID, ProviderNetworkID, ProviderSpaceID string
	VLANTag                                        int
	Zones                                          []string
}

// FindSubnets lists the subnets that are in a space and in a zone. Either may be "", which matches all.
// Juju takes a subnet without zones to be in every zone.
func (m *Model) FindSubnets(ctx context.Context, space, zone string) ([]Subnet, error) {
	filters := params.SubnetsFilters{Zone: zone}
	if space != "" {
		filters.SpaceTag = spaceTag(space)
	}
	all, err := m.listSubnets(ctx, filters)
	subnets := make([]Subnet, len(all))
	for i, raw := range all {
		subnets[i] = Subnet{
			CIDR: raw.CIDR, Space: strings.TrimPrefix(raw.SpaceTag, spaceTag("")),
			Life:       cmp.Or(string(raw.Life), "alive"), // Juju 4 gives none, and lists no other
			ProviderID: raw.ProviderId, ProviderNetworkID: raw.ProviderNetworkId, ProviderSpaceID: raw.ProviderSpaceId,
			VLANTag: raw.VLANTag, Zones: raw.Zones,
		}
	}
	return subnets, m.notFoundIfModelGone(ctx, err)
}

// Subnets returns the space of each subnet, by CIDR. It reads again if the cached map lacks wanted. Callers must not
// change the map.
func (m *Model) Subnets(ctx context.Context, wanted string) (map[string]string, error) {
	return m.subnets.Containing(ctx, func(spaceOf map[string]string) bool { return spaceOf[wanted] != "" })
}

func (m *Model) fetchSubnets(ctx context.Context) (map[string]string, error) {
	all, err := m.FindSubnets(ctx, "", "")
	spaceOf := make(map[string]string, len(all))
	for _, subnet := range all {
		spaceOf[subnet.CIDR] = subnet.Space
	}
	return spaceOf, err
}

func (m *Model) listSubnets(ctx context.Context, filters params.SubnetsFilters) ([]params.Subnet, error) {
	reply, err := read[params.ListSubnetsResults](ctx, m.session, "Subnets", "ListSubnets", filters)
	return reply.Results, err
}

// MoveSubnet puts a subnet into a space, which another resource of the run may be about to make.
func (m *Model) MoveSubnet(ctx context.Context, cidr, space string) error {
	window := newRetryWindow()
	err := transport.Poll(ctx, func() (bool, string, error) {
		_, err := m.Space(ctx, space)
		if IsNotFound(err) {
			err = window.retry(err)
		}
		return true, "the space to exist", err
	})
	if err != nil {
		return err
	}
	unlock, err := m.client.locks.Lock(ctx, "the subnets of model", m.UUID)
	if err != nil {
		return err
	}
	defer unlock()
	if err := m.recoverStrandedSubnets(ctx); err != nil {
		return fmt.Errorf("returning the subnets of a removed space to the alpha space: %w", err)
	}
	moved := func(ctx context.Context) (bool, error) {
		spaceOf, err := m.subnets.Fresh(ctx)
		return spaceOf[cidr] == space, err
	}
	return writeRequest{send: moveSubnets([]string{cidr}, space), tookEffect: moved}.confirm(ctx, m.session)
}

// recoverStrandedSubnets repairs what "juju remove-space" leaves behind: subnets that are shown
// in AlphaSpace but are in no space, and make moves fail. Only a new space can take them in.
func (m *Model) recoverStrandedSubnets(ctx context.Context) error {
	const temporarySpace = "terraform-stranded-subnets"
	spaces, err := m.spaces.Current(ctx)
	if err != nil {
		return err
	}
	subnets, err := m.listSubnets(ctx, params.SubnetsFilters{})
	if err != nil {
		return err
	}
	var stranded []string
	for _, subnet := range subnets {
		inASpace := slices.ContainsFunc(spaces, func(s Space) bool { return slices.Contains(s.CIDRs, subnet.CIDR) })
		if !inASpace && subnet.SpaceTag == spaceTag(AlphaSpace) && !isFanOverlay(subnet) {
			stranded = append(stranded, subnet.CIDR)
		}
	}
	switch {
	case slices.Contains(spaceNames(spaces), temporarySpace): // an earlier run was cut short
	case len(stranded) == 0:
		return nil
	default:
		args := params.CreateSpacesParams{Spaces: []params.CreateSpaceParams{{SpaceTag: spaceTag(temporarySpace), CIDRs: stranded}}}
		if err := m.takeSpaceName(ctx, temporarySpace, "CreateSpaces", args); err != nil {
			return err
		}
	}
	return m.RemoveSpace(ctx, temporarySpace)
}

// isFanOverlay reports whether a subnet follows another one from space to space.
func isFanOverlay(subnet params.Subnet) bool {
	return network.IsInFanNetwork(network.Id(subnet.ProviderId))
}

func (m *Model) subnetsOf(space string) string {
	return "the subnets of space " + space + " in model " + m.UUID
}

// ClaimSubnet keeps the rest of this run from releasing a subnet from a space.
func (m *Model) ClaimSubnet(ctx context.Context, cidr, space string) error {
	return m.client.recordGrants(ctx, m.subnetsOf(space), cidr)
}

// ReleaseSubnet returns a subnet to AlphaSpace, unless it has already left the given space.
func (m *Model) ReleaseSubnet(ctx context.Context, cidr, space string) error {
	return m.retryWhileNetworkInUse(ctx, func() error {
		return m.client.revokeUnlessGranted(ctx, m.subnetsOf(space), []string{cidr}, func(revocable []string) error {
			spaceOf, err := m.Subnets(ctx, cidr)
			if err != nil || spaceOf[cidr] != space || space == AlphaSpace {
				return err
			}
			return m.session.Write(ctx, moveSubnets(revocable, AlphaSpace))
		})
	})
}

func moveSubnets(cidrs []string, space string) func(*transport.Conn) error {
	return func(conn *transport.Conn) error {
		move := params.MoveSubnetsParam{SpaceTag: spaceTag(space)}
		for _, cidr := range cidrs {
			found, err := callOne(conn, "Subnets", "SubnetsByCIDR", params.CIDRParams{CIDRS: []string{cidr}},
				func(r params.SubnetsResult) *params.Error { return r.Error })
			if err != nil {
				return err
			}
			if len(found.Subnets) == 0 {
				return &NotFoundError{"subnet", cidr}
			}
			for _, subnet := range found.Subnets {
				switch {
				case subnet.SpaceTag == move.SpaceTag: // Juju fails on such a move if a machine is on the subnet
				case len(cidrs) > 1 && isFanOverlay(subnet.Subnet):
				default:
					move.SubnetTags = append(move.SubnetTags, "subnet-"+subnet.ID)
				}
			}
		}
		if len(move.SubnetTags) == 0 {
			return nil
		}
		_, err := callOne(conn, "Spaces", "MoveSubnets", params.MoveSubnetsParams{Args: []params.MoveSubnetsParam{move}},
			func(r params.MoveSubnetsResult) *params.Error { return r.Error })
		return err
	}
}
