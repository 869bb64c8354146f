package charmhub_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	juju "github.com/juju/juju/charmhub"
	"github.com/juju/juju/charmhub/transport"
	"github.com/juju/loggo"

	"terraform-provider-juju/acctest/sandbox/charmhub"
)

const releases = `
default-track: "14"
revisions:
  1: {bases: [ubuntu@20.04, ubuntu@22.04]}
  2:
    bases: [ubuntu@22.04]
    architectures: [amd64]
    resources: {site: 7}
    config: {options: {port: {default: 8080}, legacy: null}}
releases:
  - {channel: 14/stable, revision: 1}
  - {channel: 14/beta, revision: 2, resources: {site: 8}}
resources:
  site: [5]
`

type fixture struct {
	*charmhub.Store
	client *juju.Client
	url    string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, what, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%s is %q, want %q in it", what, text, part)
	}
}

func newFixture(t *testing.T) fixture {
	const resources = "resources: {site: {type: file, filename: site.txt}}\n"
	return serve(t, folderOf(t, map[string]string{
		"open/metadata.yaml":      named("open") + resources,
		"open/dispatch":           "#!/bin/sh\n",
		"listed/metadata.yaml":    named("listed") + resources,
		"listed/config.yaml":      "options: {port: {type: int, default: 80}, legacy: {type: string}}",
		"listed/releases.yaml":    releases,
		"listed/resources/site/8": "eight",
		"broken/metadata.yaml":    named("broken"),
		"broken/releases.yaml":    "releases: [{channel: stable, revision: 9}]",
	}))
}

// named is the least that Juju takes as a charm's metadata.
func named(name string) string { return "name: " + name + "\nsummary: s\ndescription: d\n" }

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for path, content := range files {
		check(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, path), []byte(content), 0o755))
	}
	return dir
}

func serve(t *testing.T, paths ...string) fixture {
	store := must(charmhub.New(paths...))
	server := httptest.NewServer(store)
	t.Cleanup(server.Close)
	client := must(juju.NewClient(juju.Config{URL: server.URL, Logger: loggo.GetLogger("test"), HTTPClient: server.Client()}))
	return fixture{store, client, server.URL}
}

func ubuntu(version string) juju.RefreshBase {
	return juju.RefreshBase{Architecture: "amd64", Name: "ubuntu", Channel: version}
}

func (f fixture) refresh(config juju.RefreshConfig, err error) transport.RefreshResponse {
	return must(f.client.Refresh(context.Background(), must(config, err)))[0]
}

func outcome(r transport.RefreshResponse) string {
	if r.Error != nil {
		return string(r.Error.Code)
	}
	return fmt.Sprintf("%d from %q with site %d", r.Entity.Revision, r.EffectiveChannel, r.Entity.Resources[0].Revision)
}

func get(url string) []byte {
	response := must(http.Get(url))
	defer func() { _ = response.Body.Close() }()
	return must(io.ReadAll(response.Body))
}

func TestChannels(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ charm, channel, base, want string }{
		{"open", "stable", "24.04", `3 from "stable" with site 3`},
		{"open", "2024.1/edge", "20.04", `6 from "2024.1/edge" with site 6`},
		{"open", "stable", "26.04", `3 from "stable" with site 3`},
		{"open", "stable", "18.04", "revision-not-found"},
		{"open", "a/b/c/d", "22.04", "invalid-channel"},
		{"listed", "stable", "22.04", `1 from "14/stable" with site 1`},
		{"listed", "14/edge", "22.04", `2 from "14/beta" with site 8`},
		{"listed", "14/edge", "20.04", `1 from "14/stable" with site 1`},
		{"listed", "14/beta/fix", "22.04", `2 from "14/beta" with site 8`},
		{"listed", "15/stable", "22.04", "revision-not-found"},
		{"absent", "stable", "22.04", "name-not-found"},
		{"../listed", "stable", "22.04", "name-not-found"},
		{"broken", "stable", "22.04", "inconsistent-data"},
	} {
		got := outcome(f.refresh(juju.InstallOneFromChannel(c.charm, c.channel, ubuntu(c.base))))
		equal(t, c.charm+" in "+c.channel+" on "+c.base, got, c.want)
	}
}

func TestDefaultBases(t *testing.T) {
	refused := newFixture(t).refresh(juju.InstallOneFromChannel("listed", "stable", juju.RefreshBase{Architecture: "arm64"})).Error
	equal(t, "the code", refused.Code, transport.ErrorCodeInvalidCharmBase)
	equal(t, "the bases", fmt.Sprint(refused.Extra.DefaultBases), "[{arm64 ubuntu 22.04} {arm64 ubuntu 20.04}]")
}

func TestRevisions(t *testing.T) {
	f := newFixture(t)
	pinned := func(charm string, revision, site int) string {
		config, _ := juju.AddResource(must(juju.DownloadOneFromRevisionByName(charm, revision)), "site", site)
		return outcome(f.refresh(config, nil))
	}
	equal(t, "any pin", pinned("open", 512, 77), `512 from "" with site 77`)
	equal(t, "a listed pin", pinned("listed", 2, 5), `2 from "" with site 5`)
	equal(t, "an unknown resource revision", pinned("listed", 2, 6), "charm-resource-not-found")
	equal(t, "an unknown revision", pinned("listed", 3, 5), "revision-not-found")
	equal(t, "the number of resource revisions", len(must(f.client.ListResourceRevisions(t.Context(), "listed", "site"))), 4)
	config := f.refresh(juju.InstallOneFromRevision("listed", 2)).Entity.ConfigYAML
	equal(t, "the merged config", strings.Join(strings.Fields(config), " "), "options: port: default: 8080 type: int")
}

func TestPublishMovesOnlyItsCharm(t *testing.T) {
	f := newFixture(t)
	check(t, f.Publish(charmhub.Publication{Charm: "copy", CopyOf: "listed", Number: 3, Channels: []string{"stable"}}))
	for charm, want := range map[string]int{"copy": 3, "listed": 1} {
		installed := f.refresh(juju.InstallOneFromRevision(charm, 1))
		contains(t, "the metadata", installed.Entity.MetadataYAML, "name: "+charm)
		equal(t, "the head of "+charm, f.refresh(juju.RefreshOne("", installed.ID, 1, "14/stable", ubuntu("22.04"))).Entity.Revision, want)
	}
}

func TestDownloads(t *testing.T) {
	f := newFixture(t)
	download := f.refresh(juju.InstallOneFromRevision("open", 1)).Entity.Download
	data := get(download.URL)
	equal(t, "the size", len(data), download.Size)
	equal(t, "the hash", fmt.Sprintf("%x", sha256.Sum256(data)), download.HashSHA256)
	archive := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	equal(t, "the first file", archive.File[0].Name, "dispatch")
	if mode := archive.File[0].Mode(); mode&0o100 == 0 {
		t.Errorf("the mode is %v, want an executable", mode)
	}

	download = f.refresh(juju.InstallOneFromRevision("listed", 2)).Entity.Resources[0].Download
	data = get(download.URL)
	equal(t, "the resource", string(data), "eight")
	equal(t, "the hash", fmt.Sprintf("%x", sha512.Sum384(data)), download.HashSHA384)
}

func TestInfo(t *testing.T) {
	f := newFixture(t)
	info := must(f.client.Info(t.Context(), "listed", juju.WithInfoChannel("14/edge")))
	equal(t, "the default revision", info.DefaultRelease.Revision.Revision, 2)
	equal(t, "the size of the channel map", len(info.ChannelMap), 5)

	var fields map[string]json.RawMessage
	check(t, json.Unmarshal(get(f.url+"/v2/charms/info/listed?fields=default-release.revision.revision"), &fields))
	equal(t, "the field asked for", string(fields["default-release"]), `{"revision":{"revision":1}}`)
	equal(t, "a field not asked for", string(fields["channel-map"]), "")
}

func TestFaults(t *testing.T) {
	f := newFixture(t)
	ask := func(charm string, timeout time.Duration) string {
		ctx, cancel := context.WithTimeout(t.Context(), timeout)
		defer cancel()
		_, err := f.client.Refresh(ctx, must(juju.InstallOneFromRevision(charm, 1)))
		return fmt.Sprint(err)
	}
	for kind, want := range map[charmhub.Fault]string{charmhub.ServerError: "server error", charmhub.HTMLPage: "text/html"} {
		check(t, f.Fail("open", 1, kind))
		equal(t, "another charm's error", ask("listed", time.Minute), "<nil>")
		contains(t, "the error", ask("open", time.Minute), want)
		equal(t, "the next error", ask("open", time.Minute), "<nil>")
	}
	equal(t, "the requests about one charm", f.Requests("open"), 4)
	equal(t, "all requests", f.Requests(""), 6)
	check(t, f.Fail("", 1, charmhub.Silence))
	contains(t, "the error", ask("listed", 100*time.Millisecond), "deadline exceeded")
}
