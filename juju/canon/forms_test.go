package canon_test

import (
	"strings"
	"testing"

	"terraform-provider-juju/juju/canon"
)

const (
	keyBody = "AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
	key     = "ssh-ed25519 " + keyBody
)

// A kind is one kind of value, with examples that both the tables and the properties use.
type kind struct {
	name      string
	canonical func(string) (string, error)
	equal     func(a, b string) bool
	forms     map[string]string // written text to canonical form
	refused   map[string]string // written text to the cause that its error names
	same      [][2]string
	different [][2]string
}

var constraintsKind = kind{
	name: "constraints", canonical: canon.Constraints, equal: canon.ConstraintsEqual,
	forms: map[string]string{
		"mem=2048":                     "mem=2048M",
		"  root-disk=20G   mem=1.5G\n": "mem=1536M root-disk=20480M",
		"cpu-cores=2 arch=arm64":       "arch=arm64 cores=2",
		"zones=b,a,,b spaces=y,^x":     "spaces=^x,y zones=a,b",
		`instance-type=a\ b`:           `instance-type=a\ b`,
		"mem=0 tags=,":                 "mem= tags=",
		"allocate-public-ip=T":         "allocate-public-ip=true",
	},
	refused: map[string]string{
		"memory=4G":         `unknown constraint "memory"`,
		"mem=4GB":           "M/G/T/P suffix",
		"mem=1G mem=2G":     "already set",
		"arch=vax":          "not recognized",
		"mem":               "malformed",
		"mem=1e30":          "too large",
		`zones=a tags=b\`:   "backslash",
		"spaces=Not_A_Name": "space name",
	},
	different: [][2]string{{"mem=2G", "mem=2000M"}, {"mem=2G", "arch=amd64 mem=2G"}, {"mem=", ""}, {"spaces=a", "spaces=^a"}},
}

var addressKind = kind{
	name: "address", canonical: controllerAddress,
	forms: map[string]string{
		" Host.Example.COM ":  "host.example.com:17070",
		"192.0.2.1:0443":      "192.0.2.1:443",
		"2001:DB8:0::1":       "[2001:db8::1]:17070",
		"[2001:db8::1]":       "[2001:db8::1]:17070",
		"[2001:db8::1]:443":   "[2001:db8::1]:443",
		"2001:db8::1:443":     "[2001:db8::1:443]:17070",
		"[fe80::1%Eth0]:1234": "[fe80::1%Eth0]:1234",
	},
	refused: map[string]string{
		"host:":         "1 to 65535",
		"host:0":        "1 to 65535",
		"host:65536":    "1 to 65535",
		":17070":        "host is missing",
		"wss://host":    "scheme",
		"two hosts":     "neither a host name",
		"[::1":          "neither a host name",
		"admin@host:22": "user name",
	},
}

var sshAddressKind = kind{
	name: "SSH address", canonical: canon.SSHAddress, equal: canon.SSHAddressEqual,
	forms: map[string]string{
		"Ubuntu@Host":   "Ubuntu@host:22",
		"host:2222":     "host:2222",
		"me@::1":        "me@[::1]:22",
		"me@corp@[::1]": "me@corp@[::1]:22",
	},
	refused:   map[string]string{"@host": "user name", "-v@host": "user name", "me@": "host is missing", "-v": "neither a host name"},
	different: [][2]string{{"a@host", "A@host"}, {"a@host", "host"}, {"host", "host:23"}},
}

var portsKind = kind{
	name: "ports", canonical: canon.Ports, equal: canon.PortsEqual,
	forms: map[string]string{
		"443/TCP, 80":             "80/tcp,443/tcp",
		"53/udp,ICMP,53,,53/tcp":  "icmp,53/tcp,53/udp",
		"8000-8010/udp,90-90/tcp": "90/tcp,8000-8010/udp",
	},
	refused: map[string]string{
		"1-100,200,50": "1-100/tcp overlaps 50/tcp",
		"90-80":        "invalid port range",
		"70000":        "65535",
		"80/sctp":      "protocol",
		"8/icmp":       "icmp",
		"http":         "invalid port",
	},
	different: [][2]string{{"80", "80/udp"}, {"80-81", "80,81"}, {"80", ""}},
}

var channelKind = kind{
	name: "channel", canonical: canon.Channel, equal: canon.ChannelEqual,
	forms: map[string]string{
		"14": "14/stable", " beta ": "beta", "latest": "latest/stable", "latest/beta": "latest/beta",
		"edge/fix": "edge/fix", "14/edge/fix": "14/edge/fix",
	},
	refused:   map[string]string{"14/solid": "risk", "/edge": "track", "14/edge/": "branch", "a/edge/b/c": "too many", "14 edge": "space"},
	same:      [][2]string{{"beta", "latest/beta"}, {"stable", "latest"}, {"edge/fix", "latest/edge/fix"}},
	different: [][2]string{{"stable", "14/stable"}, {"beta", "edge"}, {"edge", "edge/fix"}, {"", "stable"}, {"1.1", "1.10"}},
}

var baseKind = kind{
	name: "base", canonical: canon.Base, equal: canon.BaseEqual,
	forms: map[string]string{"ubuntu@22.04/stable": "ubuntu@22.04", " Ubuntu@24.04": "ubuntu@24.04", "centos@9/edge": "centos@9/edge"},
	refused: map[string]string{
		"jammy": `joined by "@"`, "@22.04": `joined by "@"`, "ubuntu@": `joined by "@"`,
		"ubuntu@22.04/solid": "risk", "ubuntu @22.04": "space",
	},
	different: [][2]string{{"ubuntu@22.04", "ubuntu@24.04"}, {"ubuntu@22.04", "ubuntu@22.04/edge"}, {"ubuntu@22.04", ""}},
}

var storageKind = kind{
	name: "storage", canonical: storageDirective, equal: canon.StorageEqual,
	forms: map[string]string{"20480M": "20G", "pool, 100G ,1": "pool,1,100G", "1M,pool": "pool,1M", "1.5GiB": "1536M", "3": "3"},
	refused: map[string]string{
		"a,b": "already set", "0": "greater than zero", "0M": "greater than zero", "20g": "unrecognized", "-1G": "non-negative",
		"99Y": "too large",
	},
	different: [][2]string{{"1G", "1000M"}, {"1G", "1,1G"}, {"a,1G", "b,1G"}},
}

var cidrsKind = kind{
	name: "CIDRs", canonical: joined(canon.CIDRs),
	forms:   map[string]string{"2001:DB8:0::/32, 192.0.2.7/24,192.0.2.0/24,": "192.0.2.0/24,2001:db8::/32"},
	refused: map[string]string{"192.0.2.1": "prefix length", "::/0,192.0.2.0/33": "192.0.2.0/33"},
}

var offerURLKind = kind{
	name: "offer URL", canonical: offerURL, equal: sameOfferURL,
	forms: map[string]string{
		"east:admin/prod.db": "admin/prod.db", " prod.db": "prod.db", "admin@local/prod.db": "admin/prod.db",
		"ann.lee@external/prod.db-two": "ann.lee@external/prod.db-two",
	},
	refused: map[string]string{
		"admin/prod": "missing application", "admin/.db": "missing model",
		"admin/prod.db:sql": "endpoint", "admin/Prod.db": "model name",
	},
	different: [][2]string{{"prod.db", "admin/prod.db"}, {"a1/prod.db", "b1/prod.db"}, {"prod.db", "prod.db-two"}},
}

var sshKeyKind = kind{
	name: "SSH key", canonical: canon.SSHKey, equal: canon.SSHKeyEqual,
	forms: map[string]string{
		key + "\n": key,
		" ssh-ed25519 \t" + keyBody + "  me  at home\r\n": key + " me at home",
		key + " Juju:me@host":                             key + " me@host",
		`no-pty,command="a  b" ` + key:                    `no-pty,command="a  b" ` + key,
	},
	refused:   map[string]string{"ssh-ed25519 AAAA": "base64", key + "\n" + key: "one line", "-----BEGIN PRIVATE KEY-----": "private key"},
	different: [][2]string{{key + " a", key + " b"}, {key, "no-pty " + key}, {key, strings.TrimSuffix(key, "f") + "g"}},
}

var placementKind = kind{
	name: "placement", canonical: joined(canon.Placement), equal: canon.PlacementEqual,
	forms:     map[string]string{"2, 0,,lxd:1": "2,0,lxd:1", "lxd,lxd": "lxd,lxd", "zone=a,0/lxd/1,node7": "zone=a,0/lxd/1,node7"},
	refused:   map[string]string{"0,lxd:x": "machine-id", ":1": "scope"},
	same:      [][2]string{{"0,lxd:1", "lxd:1, 0"}},
	different: [][2]string{{"lxd", "lxd,lxd"}, {"1", "lxd:1"}},
}

var kinds = []kind{
	constraintsKind, addressKind, sshAddressKind, portsKind, channelKind, baseKind,
	storageKind, cidrsKind, offerURLKind, sshKeyKind, placementKind,
}

func controllerAddress(text string) (string, error) { return canon.Address(text, 17070) }

func storageDirective(text string) (string, error) {
	directive, err := canon.ParseStorage(text)
	return directive.String(), err
}

func offerURL(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	url, err := canon.ParseOfferURL(text)
	return url.String(), err
}

// sameOfferURL compares as the resources do, by the URL without its controller.
func sameOfferURL(a, b string) bool {
	x, errA := offerURL(a)
	y, errB := offerURL(b)
	return a == b || errA == nil && errB == nil && x == y
}

func joined(parse func(string) ([]string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		list, err := parse(text)
		return strings.Join(list, ","), err
	}
}

func forEachKind(t *testing.T, test func(*testing.T, kind)) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) { test(t, k) })
	}
}

func TestCanonicalForms(t *testing.T) {
	forEachKind(t, func(t *testing.T, k kind) {
		if got, err := k.canonical(""); got != "" || err != nil {
			t.Errorf("empty text gives %q, %v", got, err)
		}
		for written, want := range k.forms {
			if got, err := k.canonical(written); got != want || err != nil {
				t.Errorf("%q gives %q, %v; want %q", written, got, err, want)
			}
		}
	})
}

func TestErrorsNameTheCauseAndAnExample(t *testing.T) {
	forEachKind(t, func(t *testing.T, k kind) {
		for written, cause := range k.refused {
			got, err := k.canonical(written)
			if got != "" || err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "a valid example is") {
				t.Errorf("%q gives %q, %v; want an error with %q and an example", written, got, err, cause)
			}
		}
	})
}

func TestEquality(t *testing.T) {
	for _, k := range kinds {
		if k.equal == nil {
			continue
		}
		expect := func(a, b string, want bool) {
			if k.equal(a, b) != want || k.equal(b, a) != want {
				t.Errorf("%s: equality of %q and %q should be %t both ways", k.name, a, b, want)
			}
		}
		for written, canonical := range k.forms {
			expect(written, canonical, true)
		}
		for written := range k.refused {
			expect(written, written, true)
			expect(written, written+" ", false)
			expect(written, "", false)
		}
		for _, pair := range k.same {
			expect(pair[0], pair[1], true)
		}
		for _, pair := range k.different {
			expect(pair[0], pair[1], false)
		}
	}
}

func TestErrorsDoNotRepeatSecrets(t *testing.T) {
	const secret = "hunter2"
	_, addressErr := controllerAddress("admin:" + secret + "@host")
	_, sshErr := canon.SSHAddress("me:" + secret + "@host")
	_, keyErr := canon.SSHKey(secret)
	_, fingerprintErr := canon.SSHKeyFingerprint("-----BEGIN PRIVATE KEY-----\n" + secret)
	errs := []error{addressErr, sshErr, keyErr, fingerprintErr}
	for _, optionType := range []string{"int", "float", "boolean", "secret"} {
		errs = append(errs, canon.CheckOption(optionType, secret))
	}
	for i, err := range errs {
		if err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("error %d is %v; want one without the secret", i, err)
		}
	}
}
