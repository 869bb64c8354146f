package client

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// AlphaSpace holds the subnets that are in no other space. Every model has it.
const AlphaSpace = "alpha"

// Space is a named group of subnets.
type Space struct {
	Name  string
	CIDRs []string
}

func (m *Model) fetchSpaces(ctx context.Context) ([]Space, error) {
	reply, err := read[params.ListSpacesResults](ctx, m.session, "Spaces", "ListSpaces", nil)
	all := make([]Space, len(reply.Results))
	for i, raw := range reply.Results {
		if raw.Error != nil {
			return nil, fmt.Errorf("the controller cannot read space %q: %s", raw.Name, raw.Error.Message)
		}
		all[i].Name = raw.Name
		for _, subnet := range raw.Subnets {
			all[i].CIDRs = append(all[i].CIDRs, subnet.CIDR)
		}
	}
	return all, m.notFoundIfModelGone(ctx, err)
}

func spaceNames(spaces []Space) []string {
	found := make([]string, len(spaces))
	for i, space := range spaces {
		found[i] = space.Name
	}
	return found
}

// SpaceNames lists the model's spaces. The list is fresh if it lacks any of wanted.
func (m *Model) SpaceNames(ctx context.Context, wanted []string) ([]string, error) {
	all, err := m.spaces.Containing(ctx, func(all []Space) bool {
		have := spaceNames(all)
		return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(have, name) })
	})
	return spaceNames(all), err
}

// Space reads one space, through one call for them all.
func (m *Model) Space(ctx context.Context, name string) (Space, error) {
	return findIn(ctx, m.spaces, &NotFoundError{"space", name}, func(s Space) bool { return s.Name == name })
}

// CreateSpace makes a space with no subnets.
func (m *Model) CreateSpace(ctx context.Context, name string) error {
	return m.takeSpaceName(ctx, name, "CreateSpaces", params.CreateSpacesParams{
		Spaces: []params.CreateSpaceParams{{SpaceTag: spaceTag(name), Public: true}},
	})
}

// RenameSpace renames a space. Its subnets, and the bindings and constraints that name it, follow.
func (m *Model) RenameSpace(ctx context.Context, from, to string) error {
	return m.takeSpaceName(ctx, to, "RenameSpace", params.RenameSpacesParams{
		Changes: []params.RenameSpaceParams{{FromSpaceTag: spaceTag(from), ToSpaceTag: spaceTag(to)}},
	})
}

// takeSpaceName makes a call that creates or renames a space, and returns an AlreadyExistsError if the name is in use.
func (m *Model) takeSpaceName(ctx context.Context, name, method string, args any) error {
	object := uniqueObject{&AlreadyExistsError{"space", name, m.UUID + ":" + name}, func(ctx context.Context) error {
		_, err := m.Space(ctx, name)
		return err
	}}
	return m.client.createUnique(ctx, m.session, object, bulkCall("Spaces", method, args))
}

// RemoveSpace removes a space that nothing uses, and returns its subnets to AlphaSpace.
func (m *Model) RemoveSpace(ctx context.Context, name string) error {
	return m.retryWhileNetworkInUse(ctx, func() error {
		space, err := m.Space(ctx, name)
		if err != nil {
			return err
		}
		if err := m.requireUnexposed(ctx, name); err != nil {
			return err
		}
		// Juju's own removal leaves the subnets in no space at all.
		if len(space.CIDRs) > 0 {
			if err := m.removeSpace(ctx, name, true); err != nil {
				return err
			}
			if err := m.session.Write(ctx, moveSubnets(space.CIDRs, AlphaSpace)); err != nil {
				return err
			}
		}
		return m.removeSpace(ctx, name, false)
	})
}

// requireUnexposed returns an error if an application is exposed to the space. Juju would remove the space all the
// same, and then fail to report that application's status.
func (m *Model) requireUnexposed(ctx context.Context, space string) error {
	status, err := m.status.Fresh(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(status.full.Applications)) {
		for _, sources := range status.full.Applications[name].ExposedEndpoints {
			if slices.Contains(sources.ExposeToSpaces, space) {
				return transport.Errorf(transport.InUse, "application %s is still exposed to it; remove the space from that "+
					"application's expose block and apply first", name)
			}
		}
	}
	return nil
}

func (m *Model) removeSpace(ctx context.Context, name string, dryRun bool) error {
	args := params.RemoveSpaceParams{
		SpaceParams: []params.RemoveSpaceParam{{Space: params.Entity{Tag: spaceTag(name)}, DryRun: dryRun}},
	}
	return m.session.Write(ctx, func(conn *transport.Conn) error {
		result, err := callOne(conn, "Spaces", "RemoveSpace", args, func(r params.RemoveSpaceResult) *params.Error { return r.Error })
		var uses []string
		for _, entity := range result.Bindings {
			uses = append(uses, "the bindings of "+strings.Replace(entity.Tag, "-", " ", 1))
		}
		for _, entity := range result.Constraints {
			uses = append(uses, "the constraints of "+strings.Replace(entity.Tag, "-", " ", 1))
		}
		for _, key := range result.ControllerSettings {
			uses = append(uses, "the controller's "+key)
		}
		if len(uses) > 0 {
			return transport.Errorf(transport.InUse, "it is still named by %s; remove the space from there and apply first",
				strings.Join(uses, ", "))
		}
		return ignoreNotFound(err)
	})
}

// retryWhileNetworkInUse repeats a removal that applications stand in the way of. It waits one retryWindow, since this
// run may be about to remove them, and longer while any application is being removed.
func (m *Model) retryWhileNetworkInUse(ctx context.Context, remove func() error) error {
	window := newRetryWindow()
	return transport.Poll(ctx, func() (bool, string, error) {
		err := remove()
		if !transport.Is(err, transport.InUse) {
			return true, "", err
		}
		if status, statusErr := m.status.Fresh(ctx); statusErr == nil && status.isRemovingApplications() {
			window.extend()
		}
		if window.expired() {
			return false, "", err
		}
		return false, "it to be no longer in use: " + err.Error(), nil
	})
}

func (s *Status) isRemovingApplications() bool {
	for _, application := range s.full.Applications {
		if isDying(application.Life) {
			return true
		}
	}
	return false
}
