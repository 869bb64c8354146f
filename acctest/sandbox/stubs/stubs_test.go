package stubs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	jujucharm "github.com/juju/charm/v12"

	"terraform-provider-juju/acctest/sandbox/charmhub"
)

func planOf(changes ...string) string {
	return `{"planned_values": {}, "resource_changes": [` + strings.Join(changes, ",") + `]}`
}

func change(kind, after, unknown string) string {
	return fmt.Sprintf(`{"address": "%s.x", "mode": "managed", "type": %[1]q, "change": {"after": {%s}, "after_unknown": {%s}}}`, kind, after, unknown)
}

// applications are named after their charms.
func applications(names ...string) string {
	for i, name := range names {
		names[i] = change("juju_application", fmt.Sprintf(`"charm": [{"name": %q}]`, name), "")
	}
	return strings.Join(names, ",")
}

// integration takes each side as APPLICATION or APPLICATION:ENDPOINT, and "" for an offer whose URL is unknown.
func integration(a, b string) string {
	block := func(written string) string {
		name, endpoint, _ := strings.Cut(written, ":")
		return fmt.Sprintf(`{"name": %q, "endpoint": %q}`, name, endpoint)
	}
	return change("juju_integration", `"application": [`+block(a)+","+block(b)+"]", "")
}

func run(out, plan string, args ...string) (status int, stderr string) {
	var output, errors strings.Builder
	return Main("juju-sandbox", append(args, "-out", out), strings.NewReader(plan), &output, &errors), errors.String()
}

// standIn is a charm as Juju reads it from the sandbox's store.
func standIn(t *testing.T, out, name string) *jujucharm.CharmArchive {
	t.Helper()
	store, err := charmhub.New(out)
	check(t, err)
	_, archive, err := store.Archive(name, 1)
	check(t, err)
	read, err := jujucharm.ReadCharmArchiveBytes(archive)
	check(t, err)
	return read
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

func TestEndpoints(t *testing.T) {
	own := t.TempDir()
	check(t, os.WriteFile(filepath.Join(own, "charmcraft.yaml"), []byte(
		"{name: own, summary: s, description: d, requires: {cache: {interface: redis}, db: {interface: postgresql_client}}}"), 0o600))
	for name, c := range map[string]struct {
		plan    string
		args    []string
		want    map[string]string
		warning string
	}{
		"the side with fewer endpoints provides": {
			plan: planOf(applications("a", "b", "db"), integration("a:sql", "db:sql"), integration("db:sql", "b:store")),
			want: map[string]string{"a": "sql requirer stub-db-sql", "b": "store requirer stub-db-sql", "db": "sql provider stub-db-sql"},
		},
		"endpoints that are left out are not ambiguous": {
			plan: planOf(applications("a", "b", "db"), integration("a", "db"), integration("db:sql", "a"), integration("b", "db")),
			want: map[string]string{"a": "sql provider stub-a-sql", "b": "b provider stub-b-b", "db": "b requirer stub-b-b, sql requirer stub-a-sql"},
		},
		"a real charm decides": {
			plan: planOf(applications("own", "postgresql", "other", "store"),
				integration("other:db", "postgresql:db"), integration("postgresql", "own"), integration("own:db", "postgresql:db"), integration("own:cache", "store")),
			args: []string{"-charms", own},
			want: map[string]string{"postgresql": "db provider postgresql_client", "other": "db requirer postgresql_client", "store": "cache provider redis"},
		},
		"a real charm's endpoint is found by the other's name": {
			plan: planOf(applications("own", "postgresql-k8s"), integration("postgresql-k8s", "own")),
			args: []string{"-charms", own},
			want: map[string]string{"postgresql-k8s": "db provider postgresql_client"},
		},
		"juju-info makes a subordinate": {
			plan: planOf(applications("host", "agent"), integration("host:juju-info", "agent:general")),
			want: map[string]string{"host": "", "agent": "general requirer juju-info, subordinate"},
		},
		"a subordinate by the option": {
			plan: planOf(applications("host", "agent"), integration("host:juju-info", "agent:juju-info")),
			args: []string{"-subordinate", "agent"},
			want: map[string]string{"host": "", "agent": "juju-info requirer juju-info, subordinate"},
		},
		"a subordinate that cannot be told": {
			plan:    planOf(applications("host", "agent"), integration("host:juju-info", "agent:juju-info")),
			want:    map[string]string{"host": "", "agent": ""},
			warning: "Warning: One of host and agent is a subordinate. Say which with -subordinate.\n",
		},
		"an offer": {
			plan: planOf(applications("a", "db"), integration("", "a:sql"), change("juju_offer", `"application_name": "db", "endpoints": ["admin", "sql"]`, "")),
			want: map[string]string{"a": "sql provider stub-a-sql", "db": "admin provider stub-db-admin, sql requirer stub-a-sql"},
		},
		"three that cannot all differ": {
			plan:    planOf(applications("a", "b", "c"), integration("a:x", "b:x"), integration("b:x", "c:x"), integration("c:x", "a:x")),
			want:    map[string]string{"b": "x provider stub-b-x"},
			warning: "Warning: juju_integration.x will fail: the other integrations leave no way for the endpoints of c and a to fit.\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			out := t.TempDir()
			status, stderr := run(out, c.plan, c.args...)
			expect(t, "the status and the warnings", fmt.Sprint(status, " ", stderr), "0 "+c.warning)
			for charm, want := range c.want {
				meta := standIn(t, out, charm).Meta()
				var got []string
				for _, relation := range meta.CombinedRelations() {
					got = append(got, fmt.Sprintf("%s %s %s", relation.Name, relation.Role, relation.Interface))
				}
				if slices.Sort(got); meta.Subordinate {
					got = append(got, "subordinate")
				}
				expect(t, charm, strings.Join(got, ", "), want)
			}
			if _, err := os.Stat(filepath.Join(out, "own")); err == nil {
				t.Error("the real charm got a stand-in")
			}
		})
	}
}

func TestWhatAnApplicationNeeds(t *testing.T) {
	plan := planOf(
		change("juju_application", `"name": "first", "charm": [{"name": "ch:web-k8s", "base": "ubuntu@18.04"}], "constraints": "arch=s390x",
			"config": {"on": "true", "port": "80", "ratio": "1", "version": "1.10", "pin": "007", "mixed": "1", "password": "hunter2"},
			"storage_directives": {"data": "1G", "disks": "3,1G"}, "resources": {"web-image": "4", "site": "./site.zip", "proxy": "example.invalid/p:1"},
			"endpoint_bindings": [{"space": "a"}, {"endpoint": "public", "space": "b"}], "expose": [{"endpoints": "public, admin"}]`, `"config": {"late": true}`),
		change("juju_application", `"name": "second", "charm": [{"name": "web-k8s"}], "config": {"ratio": "0.5", "mixed": "x"}`, ""),
		change("juju_action", `"application_name": "second", "action_name": "backup", "args": {"to": "here"}`, `"args": {"when": true}`))
	out := t.TempDir()
	for _, saved := range []string{plan, "\ufeff" + plan + "\r\n"} {
		status, stderr := run(out, saved)
		expect(t, "the status and the warnings", fmt.Sprint(status, stderr), "0")
	}
	c := standIn(t, out, "web-k8s")
	got := map[string]string{}
	for name, option := range c.Config().Options {
		got[name] = option.Type
	}
	expect(t, "the options", got, "map[late:string mixed:string on:boolean password:string pin:string port:int ratio:float version:string]")
	clear(got)
	for name, resource := range c.Meta().Resources {
		got[name] = resource.Type.String()
	}
	expect(t, "the resources", got, "map[proxy:oci-image site:file web-image:oci-image workload-image:oci-image]")
	expect(t, "the most instances of each storage", []int{c.Meta().Storage["data"].CountMax, c.Meta().Storage["disks"].CountMax}, "[1 -1]")
	expect(t, "the bindings", c.Meta().ExtraBindings, "map[admin:{admin} public:{public}]")
	expect(t, "the containers", len(c.Meta().Containers), "1")
	expect(t, "the parameters", c.Actions().ActionSpecs["backup"].Params["properties"], "map[to:map[type:string] when:map[type:string]]")
	expect(t, "the last base", c.Manifest().Bases[len(c.Manifest().Bases)-1], "ubuntu@18.04/stable on s390x")
}

func TestEditsAreKept(t *testing.T) {
	out, plan := t.TempDir(), planOf(applications("b"))
	run(out, plan)
	edited := filepath.Join(out, "b", "actions.yaml")
	check(t, os.WriteFile(edited, []byte("mine: {}\n"), 0o600))
	plan = planOf(applications("a", "b"))
	status, stderr := run(out, plan)
	expect(t, "the refusal", fmt.Sprint(status, " ", stderr), "1 Error: "+edited+" exists, and differs from the stand-in; nothing was written. Add -force to replace it\n")
	entries, err := os.ReadDir(out)
	check(t, err)
	expect(t, "the number of charms", len(entries), "1")
	status, _ = run(out, plan, "-force")
	expect(t, "the status and the actions", []int{status, len(standIn(t, out, "b").Actions().ActionSpecs)}, "[0 0]")
}

func TestBadInput(t *testing.T) {
	for input, want := range map[string]string{
		"":               "standard input: it is empty",
		"PK\x03\x04":     "it is a saved plan",
		"Plan: 1 to add": "it is not the JSON of a plan",
		`{"values": {}}`: "it is not the JSON of a plan",
		`{"planned_values": {}, "errored": true}`: "the plan failed",
		planOf():                      "the plan has no juju_application",
		planOf(applications("../up")): `juju_application.x: "../up" is not the name of a charm`,
	} {
		out := filepath.Join(t.TempDir(), "out")
		status, stderr := run(out, input)
		if _, err := os.Stat(out); status != 1 || !strings.Contains(stderr, want) || err == nil {
			t.Errorf("%q gives status %d and %q, want 1, %q and no folder", input, status, stderr, want)
		}
	}
}

func TestCharmThatWasLookedUp(t *testing.T) {
	const lookUp = `{"prior_state": {"values": {"root_module": {"child_modules": [{"resources": [{"mode": "data", "type": "juju_charm",
		"values": {"charm": "db", "provides": {"sql": "postgresql_client"}, "resources": {"db-image": "7"}}}]}]}}},`
	out := t.TempDir()
	status, stderr := run(out, lookUp+planOf(applications("web", "db"), integration("web:store", "db:sql"))[1:])
	expect(t, "the status and the warnings", fmt.Sprint(status, stderr), "0")
	expect(t, "the interface that web requires", standIn(t, out, "web").Meta().Requires["store"].Interface, "postgresql_client")
	expect(t, "the resource of db", standIn(t, out, "db").Meta().Resources["db-image"].Type, "oci-image")
}
