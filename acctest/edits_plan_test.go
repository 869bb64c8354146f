package acctest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"terraform-provider-juju/acctest/harness"
)

// wantedApp is what a randomly edited plan says of one application, by meaning.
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

// editedPlan is a plan that changes at random, and is spelled anew each time it is written.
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

// hcl spells the plan in one of the many ways that mean the same.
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
