package client

import (
	"context"
	"slices"
	"sync"
)

// grantedThisRun records the access, keys, ports and subnets that the resources of this run have granted. When a grant
// moves from one resource to another, Terraform may create the new resource first, and destroying the old one must then
// not revoke the grant.
type grantedThisRun struct{ grants sync.Map }

type grantKey struct{ object, holder string }

func (g *grantedThisRun) add(object, holder, what string) {
	g.grants.Store(grantKey{object, holder}, what)
}

// get returns what the holder was granted on the object in this run, or "".
func (g *grantedThisRun) get(object, holder string) string {
	stored, _ := g.grants.Load(grantKey{object, holder})
	what, _ := stored.(string)
	return what
}

// recordGrants must be called before parts of an object are granted. It waits for a revocation that is under way.
func (c *Client) recordGrants(ctx context.Context, object string, parts ...string) error {
	release, err := c.locks.Lock(ctx, object)
	if err != nil {
		return err
	}
	defer release()
	for _, part := range parts {
		c.grantedThisRun.add(object, part, "granted")
	}
	return nil
}

// revokeUnlessGranted calls revoke with the parts that no resource of this run has granted, if there are any.
func (c *Client) revokeUnlessGranted(
	ctx context.Context, object string, parts []string, revoke func(revocable []string) error,
) error {
	release, err := c.locks.Lock(ctx, object)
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
