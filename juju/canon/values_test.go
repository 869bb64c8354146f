package canon_test

import (
	"slices"
	"testing"

	"github.com/juju/juju/core/base"

	"terraform-provider-juju/juju/canon"
)

func TestConstraintsSatisfied(t *testing.T) {
	for _, c := range []struct {
		wanted, actual string
		want           bool
	}{
		{"mem=2048", "arch=amd64 mem=2048M", true},
		{"root-disk=20G", "arch=arm64 root-disk=20480M", true},
		{"", "arch=amd64", true},
		{"arch=", "arch=amd64", true},
		{"arch=arm64", "arch=amd64", false},
		{"arch=amd64", "", false},
		{"mem=2G", "arch=amd64 cores=2 mem=2G", false},
		{"mem=2G", "arch=amd64", false},
		{"mem", "", false},
	} {
		if got := canon.ConstraintsSatisfied(c.wanted, c.actual); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestMachineConstraintsSatisfied(t *testing.T) {
	for _, c := range []struct {
		wanted, actual, model string
		want                  bool
	}{
		{"mem=4G", "cores=2 mem=4096M", "cores=2 mem=1G", true},
		{"mem=4G", "mem=4096M", "cores=2", true},
		{"mem=4G", "arch=amd64 mem=4096M", "", true},
		{"instance-type=large", "instance-type=large root-disk=8192M", "mem=1G root-disk=8G", true},
		{"container=lxd mem=1G", "mem=1024M", "", true},
		{"mem=4G", "mem=1024M", "mem=1G", false},
		{"mem=4G", "cores=4 mem=4096M", "cores=2", false},
		{"mem=4G", "cores=2", "cores=2", false},
		{"arch=arm64", "arch=amd64", "arch=amd64", false},
		{`instance-type=a\ b`, `instance-type=a\ c`, "", false},
		{"mem=4G", "mem=4096M", "unreadable", true},
	} {
		if got := canon.MachineConstraintsSatisfied(c.wanted, c.actual, c.model); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestConstraintsArch(t *testing.T) {
	for _, c := range []struct{ text, arch, withARM, without string }{
		{"", "", "arch=arm64", ""},
		{"mem=1G", "", "arch=arm64 mem=1024M", "mem=1024M"},
		{"mem=1G arch=s390x", "s390x", "arch=s390x mem=1024M", "mem=1024M"},
		{"arch=", "", "arch=arm64", ""},
		{"arch=amd64 mem", "", "arch=amd64 mem", "arch=amd64 mem"},
	} {
		got := []string{canon.ConstraintsArch(c.text), canon.ConstraintsWithArch(c.text, "arm64"), canon.ConstraintsWithoutArch(c.text)}
		if !slices.Equal(got, []string{c.arch, c.withARM, c.without}) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	if got := canon.ConstraintsWithArch("cores=1", ""); got != "cores=1" {
		t.Errorf("adding no arch gives %q", got)
	}
}

func TestParseSSHAddress(t *testing.T) {
	if user, hostPort, err := canon.ParseSSHAddress("me@::1"); user != "me" || hostPort != "[::1]:22" || err != nil {
		t.Errorf("got %q, %q, %v", user, hostPort, err)
	}
	if _, _, err := canon.ParseSSHAddress(""); err == nil {
		t.Error("an empty address was accepted")
	}
}

func TestSeries(t *testing.T) {
	for series, want := range map[string]string{"": "", " Jammy": "ubuntu@22.04", "centos7": "centos@7", "kubernetes": "ubuntu@20.04"} {
		if got, err := canon.BaseOfSeries(series); got != want || err != nil {
			t.Errorf("BaseOfSeries(%q) = %q, %v; want %q", series, got, err, want)
		}
	}
	if got, err := canon.BaseOfSeries("jamy"); err == nil {
		t.Errorf("an unknown series gives %q", got)
	}
	for text, want := range map[string]string{
		"ubuntu@24.04/stable": "noble", "ubuntu@20.04/edge": "focal", "ubuntu@99.04": "", "noble": "", "": "",
	} {
		if got := canon.SeriesOfBase(text); got != want {
			t.Errorf("SeriesOfBase(%q) = %q; want %q", text, got, want)
		}
	}
}

func TestSeriesAgreeWithJuju(t *testing.T) {
	for _, series := range []base.SeriesName{
		base.Trusty, base.Xenial, base.Bionic, base.Focal, base.Jammy, base.Mantic, base.Noble, base.Resolute, base.Centos9,
	} {
		want, err := base.GetBaseFromSeries(series.String())
		if err != nil {
			t.Fatal(err)
		}
		if got, err := canon.BaseOfSeries(series.String()); got != want.DisplayString() || err != nil {
			t.Errorf("%s gives %q, %v; Juju says %s", series, got, err, want)
		}
	}
}

func TestStorageSatisfied(t *testing.T) {
	actual := canon.StorageDirective{Pool: "ebs", SizeMiB: 20480, Count: 2}
	for wanted, want := range map[string]bool{
		"": true, "20G": true, "ebs": true, "2,20480M,ebs": true,
		"21G": false, "loop,20G": false, "1": false, "20g": false,
	} {
		if got := canon.StorageSatisfied(wanted, actual); got != want {
			t.Errorf("%q: got %t", wanted, got)
		}
	}
}

func TestSize(t *testing.T) {
	for mib, want := range map[uint64]string{0: "0M", 1000: "1000M", 1536: "1536M", 2048: "2G", 1 << 20: "1T", 1 << 40: "1024P"} {
		if got := canon.Size(mib); got != want {
			t.Errorf("Size(%d) = %q; want %q", mib, got, want)
		}
	}
}

func TestList(t *testing.T) {
	if got := canon.List(" b,a,, b "); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
	if !canon.ListEqual(",", "") || canon.ListEqual("a", "A") {
		t.Error("empty members should not count, and case should")
	}
}

func TestExposureEqual(t *testing.T) {
	type exposure = canon.Exposure
	for _, c := range []struct {
		a, b exposure
		want bool
	}{
		{exposure{}, exposure{CIDRs: "::/0, 0.0.0.0/0"}, true},
		{exposure{Endpoints: "b,a", Spaces: "y,x"}, exposure{Endpoints: "a, b", Spaces: "x,y,x"}, true},
		{exposure{}, exposure{CIDRs: "0.0.0.0/0"}, false},
		{exposure{}, exposure{Endpoints: "a"}, false},
		{exposure{Spaces: "x"}, exposure{Spaces: "y"}, false},
		{exposure{Spaces: "x"}, exposure{Spaces: "x", CIDRs: "0.0.0.0/0,::/0"}, false},
		{exposure{CIDRs: "bad"}, exposure{CIDRs: "worse"}, false},
	} {
		if canon.ExposureEqual(c.a, c.b) != c.want || canon.ExposureEqual(c.b, c.a) != c.want {
			t.Errorf("%+v does not hold both ways", c)
		}
	}
}

func TestBindingsSatisfied(t *testing.T) {
	mixed := canon.Bindings{"": "x", "db": "x", "web": "y"}
	for _, c := range []struct {
		wanted, actual canon.Bindings
		modelDefault   string
		want           bool
	}{
		{canon.Bindings{"": "x", "web": "y"}, mixed, "alpha", true},
		{canon.Bindings{"": "x", "db": "x", "web": "y"}, mixed, "alpha", true},
		{canon.Bindings{"web": "y"}, mixed, "x", true},
		{nil, canon.Bindings{"": "alpha", "db": "alpha"}, "", true},
		{canon.Bindings{"web": "y"}, mixed, "alpha", false},
		{canon.Bindings{"": "x"}, mixed, "alpha", false},
		{canon.Bindings{"": "y", "db": "x"}, mixed, "alpha", false},
		{canon.Bindings{"": "x", "web": "y", "gone": "x"}, mixed, "alpha", false},
	} {
		if got := canon.BindingsSatisfied(c.wanted, c.actual, c.modelDefault); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestOfferURLParts(t *testing.T) {
	url, err := canon.ParseOfferURL("east:prod.db")
	if want := (canon.OfferURL{Controller: "east", Model: "prod", Name: "db"}); url != want || err != nil {
		t.Fatalf("got %#v, %v", url, err)
	}
	if got := url.WithOwner("ann").WithOwner("bob").String(); got != "ann/prod.db" {
		t.Errorf("with an owner it is %q", got)
	}
	if _, err := canon.ParseOfferURL(""); err == nil {
		t.Error("an empty URL was accepted")
	}
}

func TestSSHKeyParts(t *testing.T) {
	const want = "0f:a2:0a:d7:38:3e:65:45:08:6b:63:84:1c:ff:dc:ba"
	if got, err := canon.SSHKeyFingerprint(key + " me\n"); got != want || err != nil {
		t.Errorf("the fingerprint is %q, %v; want %q", got, err, want)
	}
	for text, want := range map[string]string{key: "", key + " Juju:me at home\n": "me at home", "not a key": ""} {
		if got := canon.SSHKeyComment(text); got != want {
			t.Errorf("the comment of %q is %q; want %q", text, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	candidates := []string{"sort", "port", "profile", "max_connections", "db"}
	for name, want := range map[string]string{
		"prot": "port", "PORT": "port", "sort": "sort", "fort": "port", "max-conections": "max_connections",
		"timeout": "", "ui": "", "": "",
	} {
		if got := canon.Nearest(name, candidates); got != want {
			t.Errorf("Nearest(%q) = %q; want %q", name, got, want)
		}
	}
	if candidates[0] != "sort" {
		t.Error("the caller's candidates were reordered")
	}
}
