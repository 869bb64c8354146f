package main

import (
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"strings"
)

// missingTag is the one tag that no image has, for tests of a pod that cannot start.
const missingTag = "missing"

var imagePath = regexp.MustCompile(`^/v2/(.+)/(manifests|blobs)/([^/]+)$`)

// withRegistry serves container images from blobs/DIGEST and manifests/NAME, whatever their repository and tag. Any
// other name gets manifests/default. Charmhub's paths start with /v2 as well, and are left to next.
func withRegistry(images fs.FS, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v2" || r.URL.Path == "/v2/" { // how a client asks whether this is a registry
			return
		}
		match := imagePath.FindStringSubmatch(r.URL.Path)
		if match == nil {
			next.ServeHTTP(w, r)
			return
		}
		name, kind, reference := path.Base(match[1]), match[2], match[3]
		if reference == missingTag {
			http.NotFound(w, r)
			return
		}
		file := path.Join("manifests", name)
		if strings.HasPrefix(reference, "sha256:") {
			file = path.Join("blobs", reference)
		} else if _, err := fs.Stat(images, file); err != nil {
			file = "manifests/default"
		}
		if kind == "manifests" {
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		}
		http.ServeFileFS(w, r, images, file)
	})
}
