package acctest

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

var (
	editCount = flag.Int("edits", 20, "how many random edits TestRandomEdits makes on each kind of cloud")
	editSeed  = flag.Uint64("edit-seed", 1, "the seed of TestRandomEdits")
)

func TestRandomEdits(t *testing.T) {
	for stream, cloud := range []string{"machines", "kubernetes"} {
		t.Run(cloud, func(t *testing.T) {
			tf := harness.New(t, harness.Kubernetes, harness.SandboxControl)
			plan := &editedPlan{random: rand.New(rand.NewPCG(*editSeed, uint64(stream))), kubernetes: cloud == "kubernetes", apps: map[string]*wantedApp{}}
			for made := 0; made < *editCount && !t.Failed(); {
				for range 2 + plan.random.IntN(5) {
					made++
					t.Logf("edit %d: %s", made, plan.edit())
				}
				result := tf.Apply(plan.hcl())
				for _, name := range plan.names() {
					if strings.Contains(result.Output, "juju_application."+name+": Destroying") {
						t.Errorf("%s was replaced: %s", name, result)
					}
					expectAsWanted(t, tf, plan, name)
				}
				harness.Equal(t, tf.Juju.Applications(tf.Model), plan.names())
				if names := plan.names(); len(names) > 0 && plan.random.IntN(4) == 0 {
					tf.Juju.SetConfig(tf.Model, pick(plan.random, names...), map[string]string{"trust": "true"})
				}
			}
			tf.Destroy()
		})
	}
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
