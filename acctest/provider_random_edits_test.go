package acctest

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

var (
	editCount = flag.Int("edits", 20, "how many random edits TestRandomEdits makes on each kind of cloud")
	editSeed  = flag.Uint64("edit-seed", 1, "the seed of TestRandomEdits")
)

func TestRandomEdits(t *testing.T) {
	t.Parallel()
	for stream, cloud := range []string{"machines", "kubernetes"} {
		t.Run(cloud, func(t *testing.T) {
			// Each edit must be one that the controller makes in place.
			needs := []harness.Need{harness.Capability(transport.ChangeDirectives), harness.Capability(transport.ChangeOfferEndpoints)}
			if cloud == "kubernetes" {
				needs = append(needs, harness.Kubernetes)
			} else {
				needs = append(needs, harness.Machines)
			}
			tf := harness.New(t, needs...)
			plan := &editedPlan{random: rand.New(rand.NewPCG(*editSeed, uint64(stream))), kubernetes: cloud == "kubernetes", apps: map[string]*wantedApp{}}
			pods := &podCheck{}
			for made := 0; made < *editCount && !t.Failed(); {
				for range 2 + plan.random.IntN(5) {
					made++
					t.Logf("edit %d: %s", made, plan.edit())
				}
				result := tf.Apply(plan.hcl())
				for _, name := range harness.NotEmpty(t, plan.names()) {
					if strings.Contains(result.Output, "juju_application."+name+": Destroying") {
						t.Errorf("%s was replaced: %s", name, result)
					}
					expectAsWanted(t, tf, plan, name)
				}
				harness.Equal(t, tf.Juju.Applications(tf.Model), plan.names())
				if plan.kubernetes && tf.Juju.KnowsPods() {
					pods.expectAsWanted(t, tf, plan)
				}
				if names := plan.names(); len(names) > 0 && plan.random.IntN(4) == 0 {
					tf.Juju.SetConfig(tf.Model, pick(plan.random, names...), map[string]string{"trust": "true"})
				}
			}
			tf.Destroy()
		})
	}
}

// podCheck follows what Kubernetes holds from one apply to the next.
type podCheck struct {
	present harness.Inventory
}

func (c *podCheck) expectAsWanted(t *testing.T, tf *harness.Test, plan *editedPlan) {
	t.Helper()
	for name, app := range plan.apps {
		if app.memoryGiB > 0 { // Juju cannot remove a limit
			awaitPodMemory(t, tf, name, slices.Repeat([]uint64{uint64(app.memoryGiB) * 1024}, app.units)...)
		}
	}
	before := c.present
	c.present = tf.Juju.Inventory()
	for _, object := range before.MissingFrom(c.present) {
		// Even a unit that is scaled away leaves its storage behind.
		if owner := before[object].Application; object.Kind == harness.StorageKind && (owner == "" || plan.apps[owner] != nil) {
			t.Errorf("%s is gone, although its application %q was not removed", object, owner)
		}
	}
	harness.Equal(t, c.present.Names(tf.Model, harness.ClaimKind), nil)
}

// observedApp is what the controller says of an application, in terms that wantedApp can predict.
type observedApp struct {
	Name, Port, Ratio, Trust string
	Units, Revision          int
	MemoryMiB, DataMiB       uint64
	Sources, Offered, Uses   []string
}

func expectAsWanted(t *testing.T, tf *harness.Test, plan *editedPlan, name string) {
	t.Helper()
	app := plan.apps[name]
	want := observedApp{
		Name: name, Port: fmt.Sprint(cmp.Or(app.port, 80)), Trust: fmt.Sprint(app.trust), Units: app.units,
		MemoryMiB: uint64(app.memoryGiB) * 1024, Offered: app.offered, Sources: strings.Fields(app.cidr), Uses: strings.Fields(app.integratedTo),
	}
	if app.database {
		want.Revision = 1
		want.Port, want.Ratio, want.DataMiB = fmt.Sprint(cmp.Or(app.port, 5432)), cmp.Or(app.ratio, "0.5"), uint64(max(app.dataGiB, 1))*1024
	}
	if app.edge {
		want.Revision = map[bool]int{false: 3, true: 2}[plan.kubernetes]
	}

	status, config := tf.Juju.Application(tf.Model, name), tf.Juju.Config(tf.Model, name)
	got := observedApp{
		Name: name, Port: config["port"], Ratio: config["ratio"], Trust: config["trust"], Units: len(status.Units),
		Sources: status.ExposedEndpoints[""].ExposeToCIDRs,
	}
	if plan.kubernetes {
		got.Units = status.Scale
	}
	if memory := tf.Juju.Constraints(tf.Model, name).Mem; memory != nil {
		got.MemoryMiB = *memory
	}
	if app.database {
		got.Revision = status.CharmRev
		_, got.DataMiB, _ = liveDirective(t, tf, name, "data")
	} else {
		got.Uses = status.Relations["db"]
	}
	if offer := tf.Juju.Offers(tf.Model)[name]; offer != nil {
		for _, endpoint := range offer.Endpoints {
			got.Offered = append(got.Offered, endpoint.Name)
		}
		slices.Sort(got.Offered)
	}
	harness.Equal(t, got, want)
}

// wantedApp is what a randomly edited configuration says of one application, by meaning.
type wantedApp struct {
	database     bool
	edge, trust  bool
	units        int
	memoryGiB    int
	dataGiB      int
	port         int
	ratio, cidr  string
	offered      []string
	integratedTo string // a database's name, for a web application
}

// editedPlan is a configuration that changes at random, and is spelled anew each time it is written.
type editedPlan struct {
	random     *rand.Rand
	kubernetes bool
	apps       map[string]*wantedApp
	made       int
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (p *editedPlan) names() []string { return slices.Sorted(maps.Keys(p.apps)) }

// edit makes one valid change, and says what it was.
func (p *editedPlan) edit() string {
	r := p.random
	if len(p.apps) < 2 || len(p.apps) < 5 && r.IntN(8) == 0 {
		p.made++
		name := fmt.Sprintf("app%d", p.made)
		p.apps[name] = &wantedApp{database: p.made%2 == 1, units: r.IntN(2)}
		if p.kubernetes { // so that the edits meet running pods
			p.apps[name].units = 1
		}
		return "add " + name
	}
	name := pick(r, p.names()...)
	app := p.apps[name]
	switch r.IntN(12) {
	case 0:
		delete(p.apps, name)
		for _, other := range p.apps {
			if other.integratedTo == name {
				other.integratedTo = ""
			}
		}
		return "remove " + name
	case 1, 2:
		app.units = r.IntN(3)
	case 3:
		app.memoryGiB = r.IntN(3)
	case 4:
		app.port = pick(r, 0, 80, 5432, 8080)
	case 5:
		app.trust = !app.trust
	case 6:
		app.cidr = pick(r, "", "0.0.0.0/0", "192.0.2.0/24", "198.51.100.0/24")
	default:
		p.editByKind(app)
	}
	return fmt.Sprintf("%s is %+v", name, *app)
}

func (p *editedPlan) editByKind(app *wantedApp) {
	r := p.random
	if !app.database {
		databases := slices.DeleteFunc(p.names(), func(name string) bool { return !p.apps[name].database })
		app.integratedTo = pick(r, append(databases, "")...)
		return
	}
	switch r.IntN(4) {
	case 0:
		app.edge = !app.edge
	case 1:
		app.ratio = pick(r, "", "0.5", "0.25", "2")
	case 2:
		app.dataGiB = 1 + r.IntN(3)
	case 3:
		app.offered = pick(r, nil, []string{"db"}, []string{"metrics"}, []string{"db", "metrics"})
	}
}

// hcl spells the configuration in one of the many ways that mean the same.
func (p *editedPlan) hcl() string {
	plan := harness.MachineModel
	if p.kubernetes {
		plan = harness.KubernetesModel
	}
	for _, name := range p.names() {
		app := p.apps[name]
		declared := appHCL(name, p.charm(app), p.settings(app)...)
		if app.integratedTo != "" {
			sides := []string{sideHCL(name) + pick(p.random, "", `; endpoint = "db"`), sideHCL(app.integratedTo) + pick(p.random, "", `; endpoint = "db"`)}
			p.random.Shuffle(2, func(i, j int) { sides[i], sides[j] = sides[j], sides[i] })
			declared += integrationHCL(name, sides[0], sides[1])
		}
		if len(app.offered) == 1 && p.random.IntN(2) == 0 {
			declared += offerHCL(name, name, fmt.Sprintf("endpoint = %q", app.offered[0]))
		} else if len(app.offered) > 0 {
			declared += offerHCL(name, name, `endpoints = ["`+strings.Join(app.offered, `", "`)+`"]`)
		}
		plan += pick(p.random, declared, inOldDialect(declared))
	}
	return plan
}

func (p *editedPlan) charm(app *wantedApp) string {
	suffix := ""
	if p.kubernetes {
		suffix = "-k8s"
	}
	switch {
	case !app.database:
		return `name = "web` + suffix + `"` + pick(p.random, "", `; channel = "stable"`, `; channel = "latest/stable"`)
	case app.edge:
		return `name = "db` + suffix + `"; channel = "14/edge"` + pick(p.random, `; base = "ubuntu@22.04"`, `; series = "jammy"`)
	}
	return `name = "db` + suffix + `"; base = "ubuntu@22.04"; channel = ` + pick(p.random, `"14"`, `"14/stable"`)
}

func (p *editedPlan) settings(app *wantedApp) []string {
	r := p.random
	size := func(gib int) string { return pick(r, fmt.Sprintf("%dG", gib), fmt.Sprintf("%dM", gib*1024)) }
	settings := []string{fmt.Sprint("units = ", app.units), pick(r, "", "constraints = null", `constraints = ""`), pick(r, "", "trust = false")}
	if app.units == 1 {
		settings[0] = pick(r, settings[0], "", "units = null")
	}
	if app.memoryGiB > 0 {
		settings[1] = `constraints = " mem=` + size(app.memoryGiB) + pick(r, "", " arch=amd64") + `"`
	}
	if app.trust {
		settings[2] = "trust = true"
	}
	if app.dataGiB > 0 {
		settings = append(settings, `storage_directives = { data = "`+size(app.dataGiB)+pick(r, "", ",1")+`" }`)
	}
	config := []string{pick(r, "", "port = null")}
	if app.port > 0 {
		config[0] = fmt.Sprintf(pick(r, "port = %d", `port = "%d"`), app.port)
	}
	if app.ratio != "" {
		config = append(config, `ratio = "`+app.ratio+pick(r, "", "e0")+`"`)
	}
	if app.cidr != "" {
		settings = append(settings, `expose { cidrs = "`+app.cidr+pick(r, "", ", ")+`" }`)
		if p.kubernetes {
			config = append(config, `juju-external-hostname = "example.com"`)
		}
	}
	return append(settings, "config = {\n"+strings.Join(config, "\n")+"\n}")
}
