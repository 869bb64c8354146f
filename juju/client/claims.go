package client

import (
	"context"
	"slices"
	"sync"
)

// claims records what the resources of this run have given. Terraform runs
// resources in any order, so when a grant or a key moves from one to another,
// the one that lets go must not take away what the other has just given.
type claims struct{ given sync.Map }

type claimKey struct{ object, holder string }

func (c *claims) add(object, holder, what string) { c.given.Store(claimKey{object, holder}, what) }

// on returns what the holder was given, or "".
func (c *claims) on(object, holder string) string {
	stored, _ := c.given.Load(claimKey{object, holder})
	what, _ := stored.(string)
	return what
}

// claim comes before parts of an object are given. It waits for a letGo that is under way.
func (c *Client) claim(ctx context.Context, object string, parts ...string) error {
	release, err := c.locks.take(ctx, object)
	if err != nil {
		return err
	}
	defer release()
	for _, part := range parts {
		c.claims.add(object, part, "claimed")
	}
	return nil
}

// letGo takes back those parts that no resource of this run has claimed, if there are any.
func (c *Client) letGo(ctx context.Context, object string, parts []string, takeBack func(unclaimed []string) error) error {
	release, err := c.locks.take(ctx, object)
	if err != nil {
		return err
	}
	defer release()
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return c.claims.on(object, part) != "" })
	if len(parts) == 0 {
		return nil
	}
	return takeBack(parts)
}
