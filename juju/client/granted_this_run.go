package client

import (
	"context"
	"slices"
	"sync"
)

// claims records what the resources of this run have given. Terraform runs
// resources in any order, so when a grant or a key moves from one to another,
// the one that lets go must not take away what the other has just given.
type grantedThisRun struct{ grants sync.Map }

type grantKey struct{ object, holder string }

func (g *grantedThisRun) add(object, holder, what string) {
	g.grants.Store(grantKey{object, holder}, what)
}

// get returns what the holder was given, or "".
func (g *grantedThisRun) get(object, holder string) string {
	stored, _ := g.grants.Load(grantKey{object, holder})
	what, _ := stored.(string)
	return what
}

// claim comes before parts of an object are given. It waits for a revokeUnlessGranted that is under way.
func (c *Client) recordGrants(ctx context.Context, object string, parts ...string) error {
	release, err := c.locks.lock(ctx, object)
	if err != nil {
		return err
	}
	defer release()
	for _, part := range parts {
		c.grantedThisRun.add(object, part, "claimed")
	}
	return nil
}

// revokeUnlessGranted takes back those parts that no resource of this run has claimed, if there are any.
func (c *Client) revokeUnlessGranted(ctx context.Context, object string, parts []string, revoke func(revocable []string) error) error {
	release, err := c.locks.lock(ctx, object)
	if err != nil {
		return err
	}
	defer release()
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return c.grantedThisRun.get(object, part) != "" })
	if len(parts) == 0 {
		return nil
	}
	return revoke(parts)
}
