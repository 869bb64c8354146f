package client

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/juju/juju/rpc/params"
)

func TestParseCharmURL(t *testing.T) {
	for text, want := range map[string]string{
		"ch:amd64/jammy/db-2":          "ch db 2",
		"local:focal/my-db-0":          "local my-db 0",
		"cs:mysql-58":                  "cs mysql 58",
		"cs:xenial/ceph-osd-7":         "cs ceph-osd 7",
		"cs:~owner/etcd-655":           "cs etcd 655",
		"cs:~owner/focal/k8s-worker-1": "cs k8s-worker 1",
	} {
		url, err := parseCharmURL(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := fmt.Sprint(url.Schema, " ", url.Name, " ", url.Revision); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"cs:", "cs:~owner", "other:db-1"} {
		if url, err := parseCharmURL(text); err == nil {
			t.Errorf("%s gives %v, want an error", text, url)
		}
	}
}

func TestRelease_CheckRefreshTo(t *testing.T) {
	stored := Release{url: "cs:~owner/etcd-655"}
	if err := stored.CheckRefreshTo(CharmSpec{Name: "etcd"}); err == nil || !strings.Contains(err.Error(), stored.url) {
		t.Errorf("a refresh from the Charm Store to Charmhub gives %v", err)
	}
	if err := stored.CheckRefreshTo(CharmSpec{Path: "etcd.charm"}); err != nil {
		t.Errorf("a refresh to a local charm gives %v", err)
	}
}

func TestResolvedCharm_basesOfSeries(t *testing.T) {
	var resolved resolvedCharm
	if err := json.Unmarshal([]byte(`{"supported-series": ["", "win10", "jammy", "centos7", "focal"]}`), &resolved); err != nil {
		t.Fatal(err)
	}
	if got, want := resolved.bases(), []string{"ubuntu@22.04", "centos@7", "ubuntu@20.04"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBaseText(t *testing.T) {
	for base, want := range map[params.Base]string{
		{}: "",
		{Name: "ubuntu", Channel: "22.04/stable"}:          "ubuntu@22.04",
		{Name: "ubuntu", Channel: "22.04/edge"}:            "ubuntu@22.04/edge",
		{Name: "centos", Channel: "centos7/stable"}:        "centos@7",
		{Name: "kubernetes", Channel: "kubernetes/stable"}: "ubuntu@20.04",
	} {
		if got := baseText(base); got != want {
			t.Errorf("%v gives %q, want %q", base, got, want)
		}
	}
}
