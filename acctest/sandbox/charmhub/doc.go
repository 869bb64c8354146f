// Package charmhub is a local Charmhub: an http.Handler that serves folders of
// charms with the protocol of the real store.
//
// # Charms
//
// A charm is a folder NAME with a metadata.yaml. Everything else in it
// (config.yaml, actions.yaml, dispatch, ...) goes into the charm's archive with
// its file mode, except releases.yaml, the folder resources, and links that lead
// to no file. A charm is read when it is first asked for.
//
// Without a releases.yaml, revisions 1 to 9999 exist and every track is open:
// stable holds revision 3, candidate 4, beta 5 and edge 6. Revisions run on the
// bases of manifest.yaml or, without one, on Ubuntu 24.04, 22.04 and 20.04, on
// amd64 and arm64. Charm revision N comes with revision N of each resource.
// Resource revisions up to 9999 can be pinned, and the first ten are listed.
//
// # releases.yaml
//
// With a releases.yaml, only what it names exists:
//
//	default-track: "14"           # of a channel given as a bare risk; default latest
//	revisions:
//	  1:                          # the folder as it is, on the default bases
//	  2:
//	    bases: [ubuntu@22.04]
//	    architectures: [amd64]
//	    resources: {image: 7}     # default: revision 1 of each
//	    config:                   # merged over config.yaml; null removes a key
//	      options:
//	        port: {type: int, default: 80}
//	        legacy: null
//	    metadata: {}              # likewise over metadata.yaml
//	    actions: {}               # likewise over actions.yaml
//	    files: {version: "2.0"}   # whole files
//	releases:                     # for one channel and base, the last entry wins
//	  - {channel: 14/stable, revision: 1}
//	  - {channel: 14/edge, revision: 2, bases: [ubuntu@22.04], resources: {image: 8}}
//	resources:                    # revisions that exist besides those named above
//	  image: [5, 6]
//
// A closed risk falls through to the next safer one, and a closed branch to its risk.
//
// # Resources
//
// A resource's content is the file resources/RESOURCE/REVISION, or the file
// resources/RESOURCE for every revision. Without either it is generated.
package charmhub
