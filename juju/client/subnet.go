package client

import (
	"context"
	"slices"

	"github.com/juju/juju/core/network"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// Subnets gives the space of each subnet, by CIDR. It is fresh if it lacks wanted.
func (m *Model) Subnets(ctx context.Context, wanted string) (map[string]string, error) {
	all, err := m.spaces.containing(ctx, func(all []Space) bool {
		return slices.ContainsFunc(all, func(s Space) bool { return slices.Contains(s.CIDRs, wanted) })
	})
	spaceOf := map[string]string{}
	for _, space := range all {
		for _, cidr := range space.CIDRs {
			spaceOf[cidr] = space.Name
		}
	}
	return spaceOf, err
}

// MoveSubnet puts a subnet into a space, which another resource of the run may be about to make.
func (m *Model) MoveSubnet(ctx context.Context, cidr, space string) error {
	others := newPatience()
	err := transport.Poll(ctx, func() (bool, string, error) {
		_, err := m.Space(ctx, space)
		if IsGone(err) {
			err = others.retry(err)
		}
		return true, "the space to exist", err
	})
	if err != nil {
		return err
	}
	moved := func(ctx context.Context) (bool, error) {
		m.spaces.forget()
		spaceOf, err := m.Subnets(ctx, cidr)
		return spaceOf[cidr] == space, err
	}
	if err = m.moveSubnets(ctx, []string{cidr}, space); IsUnanswered(err) && landed(ctx, moved) {
		return nil
	}
	return err
}

// ReleaseSubnet returns a subnet to AlphaSpace, unless it has already left the given space.
func (m *Model) ReleaseSubnet(ctx context.Context, cidr, space string) error {
	return m.whileNetworkInUse(ctx, func() error {
		spaceOf, err := m.Subnets(ctx, cidr)
		if err != nil || spaceOf[cidr] != space || space == AlphaSpace {
			return err
		}
		return m.moveSubnets(ctx, []string{cidr}, AlphaSpace)
	})
}

func (m *Model) moveSubnets(ctx context.Context, cidrs []string, space string) error {
	return m.session.Write(ctx, func(conn *transport.Conn) error {
		move := params.MoveSubnetsParam{SpaceTag: spaceTag(space)}
		for _, cidr := range cidrs {
			found, err := callOne(conn, "Subnets", "SubnetsByCIDR", params.CIDRParams{CIDRS: []string{cidr}},
				func(r params.SubnetsResult) *params.Error { return r.Error })
			if err != nil {
				return err
			}
			if len(found.Subnets) == 0 {
				return &GoneError{"subnet", cidr}
			}
			for _, subnet := range found.Subnets {
				switch {
				case subnet.SpaceTag == move.SpaceTag: // Juju fails on such a move if a machine is on the subnet
				case len(cidrs) > 1 && network.IsInFanNetwork(network.Id(subnet.ProviderId)): // an overlay follows its underlay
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
	})
}
