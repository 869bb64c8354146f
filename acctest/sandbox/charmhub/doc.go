// Package charmhub is a local Charmhub: an http.Handler that serves charms from disk with the protocol of the real store.
// docs/guides/sandbox.md says which forms a charm may have, which channels and revisions exist, and how releases.yaml
// changes that.
//
// A repository or a packed charm is served without its code. The archive of an unpacked charm has all of its files,
// with their modes, so that a real controller can run it. A charm is read when it is first asked for.
package charmhub
