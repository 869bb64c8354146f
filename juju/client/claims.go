package client

import "sync"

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
