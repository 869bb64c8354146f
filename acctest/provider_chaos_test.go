package acctest

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/sandbox/charmhub"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

var (
	chaosSeeds     = flag.Int("chaos.seeds", 0, "how many full seeds TestChaos runs in place of one short one")
	chaosFirstSeed = flag.Int("chaos.first", 1, "the first seed of TestChaos")
)

const (
	chaosExample = "../examples/sunbeam-style"
	// chaosLimit ends a seed that hangs.
	chaosLimit = 20 * time.Minute
)

// chaosScale is how long faults last.
type chaosScale struct{ outage, silence time.Duration }

var (
	shortChaos = chaosScale{outage: 3 * time.Second, silence: time.Second}
	// A full silence is long enough for the provider to give up on the connection.
	fullChaos = chaosScale{outage: 75 * time.Second, silence: 15 * time.Second}
)

// TestChaos holds the provider to its promise on a bad network. A seed fixes the
// faults' order, but which call meets one also depends on scheduling.
func TestChaos(t *testing.T) {
	t.Parallel()
	scale := fullChaos
	if *chaosSeeds == 0 {
		scale = shortChaos
	}
	for n := range max(*chaosSeeds, 1) {
		seed := *chaosFirstSeed + n
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { runChaosSeed(t, uint64(seed), scale) })
	}
}

func runChaosSeed(t *testing.T, seed uint64, scale chaosScale) {
	tf := harness.New(t, harness.Machines, harness.Contention, harness.Faults, harness.Terraform("0.13"))
	ctx, cancel := context.WithTimeout(t.Context(), chaosLimit)
	defer cancel()
	tf.Unsetenv(harness.CheckTimeoutVariable)
	var charms []string // those whose downloads the test can break
	if tf.Meets(harness.SandboxControl) {
		charms = harness.NotEmpty(t, copyChaosExample(tf))
	} else {
		tf.Config(chaosOnMachinesHCL())
	}
	storm := startStorm(t, tf, seed, scale, charms)
	defer storm.stop()

	applied, err := tf.Workspace.Apply(ctx)
	tf.Must(err)
	harness.Equal(t, applied.Warnings, nil)
	harness.Equal(t, tf.Tainted(), nil)
	expectExactlyTheState(t, tf)

	planned, err := tf.Workspace.CheckEmptyPlan(ctx)
	tf.Must(err)
	expectExactlyTheState(t, tf)

	destroyed, err := tf.Workspace.Destroy(ctx)
	tf.Must(err)
	showsLoss := func(warning terraform.Diagnostic) bool {
		return strings.HasPrefix(warning.Summary, "The plan destroys ")
	}
	harness.Equal(t, slices.DeleteFunc(destroyed.Warnings, showsLoss), nil)
	harness.Equal(t, tf.State().Managed(), nil)
	harness.Equal(t, chaosModels(tf), nil)

	storm.stop()
	if storm.outage.Hits() == 0 || storm.lost.Hits() == 0 {
		t.Error("the run met no outage, or lost no reply")
	}
	t.Logf("apply %.0fs, plan %.0fs, destroy %.0fs, with %d lost replies, an outage at %s, and %v",
		applied.Duration.Seconds(), planned.Duration.Seconds(), destroyed.Duration.Seconds(), storm.lost.Hits(), storm.outageAt, storm.strikes)
}

// copyChaosExample makes the example the test's configuration, with copies of its charms, whose names it returns.
func copyChaosExample(tf *harness.Test) (charms []string) {
	example := os.DirFS(chaosExample)
	folders, err := fs.ReadDir(example, "charms")
	tf.Must(err)
	var renames []string
	for _, folder := range folders {
		own := breakableCharm(tf, folder.Name())
		charms, renames = append(charms, own), append(renames, strconv.Quote(folder.Name()), strconv.Quote(own))
	}
	rename := strings.NewReplacer(renames...)
	tf.Must(os.Remove(tf.Workspace.Path(terraform.RequirementsFile)))
	for _, pattern := range []string{"*.tf", "modules/*/*.tf"} {
		paths, err := fs.Glob(example, pattern)
		tf.Must(err)
		for _, path := range paths {
			content, err := fs.ReadFile(example, path)
			tf.Must(err)
			var text strings.Builder
			for line := range strings.Lines(string(content)) {
				if !strings.HasPrefix(line, "resource ") { // a label may be a charm's name too
					line = rename.Replace(line)
				}
				text.WriteString(line)
			}
			tf.WriteFile(path, text.String())
		}
	}
	tf.Setenv("TF_VAR_prefix", tf.Model)
	tf.Init(tf.ReadFile("main.tf"))
	return charms
}

// chaosOnMachinesHCL stands in for the example on a real controller, which may have no Kubernetes. It has enough of each
// write for any outage to be reached, and few units, since each takes a machine.
func chaosOnMachinesHCL() string {
	const pairs = 16
	hcl := harness.MachineModel + elsewhere(harness.MachineModel) + appHCL("logger", loggerCharm) +
		integrationHCL("logs", sideHCL("db0"), sideHCL("logger")+`; endpoint = "host"`)
	for i := range pairs {
		db, web, units := fmt.Sprint("db", i), fmt.Sprint("web", i), "units = 0"
		if i == 0 {
			units = "units = 2"
		}
		hcl += appHCL(db, dbCharm, units)
		if i%4 != 1 {
			hcl += appHCL(web, webCharm, "units = 0", "expose {}") + integrationHCL(db, sideHCL(db), sideHCL(web))
			continue
		}
		hcl += offerHCL(db, db, `endpoints = ["db"]`) +
			elsewhere(appHCL(web, webCharm, "units = 0")+integrationHCL(db, sideHCL(web), "offer_url = juju_offer."+db+".url"))
	}
	return hcl
}

func chaosModels(tf *harness.Test) (names []string) {
	models, err := tf.Juju.Admin.Models()
	tf.Must(err)
	for _, model := range models {
		if strings.HasPrefix(model.Name, tf.Model) {
			names = append(names, model.Name)
		}
	}
	return names
}

// chaosCensus counts what can be doubled or orphaned.
type chaosCensus struct {
	Models, Machines, Relations, Offers, Connections, Consumed int
	// Units has every application. A subordinate has none of its own.
	Units map[string]int
}

// expectExactlyTheState checks that the controller has all that the state has, and no more.
func expectExactlyTheState(t *testing.T, tf *harness.Test) {
	t.Helper()
	state, models := tf.State(), chaosModels(tf)
	tf.Juju.Settle(models...)
	_, absent, err := tf.Juju.Admin.Survey(state)
	tf.Must(err)
	harness.Equal(t, absent, nil)

	found := chaosCensus{Units: map[string]int{}}
	for _, model := range harness.NotEmpty(t, models) {
		found.addModel(tf.Juju.Status(model))
	}
	harness.Equal(t, found, chaosCensusOf(state))
}

func (c *chaosCensus) addModel(status *params.FullStatus) {
	c.Models++
	c.Machines += len(status.Machines)
	c.Consumed += len(status.RemoteApplications)
	for name, application := range status.Applications {
		c.Units[name] = len(application.Units)
	}
	for _, offer := range status.Offers {
		c.Offers++
		c.Connections += offer.TotalConnectedCount
	}
	for _, relation := range status.Relations {
		if len(relation.Endpoints) == 2 && !strings.Contains(relation.Key, "remote-") {
			c.Relations++
		}
	}
}

func chaosCensusOf(state *terraform.State) chaosCensus {
	c, consumed := chaosCensus{Units: map[string]int{}}, map[string]bool{}
	for _, resource := range state.Resources {
		switch attributes := resource.Attributes; resource.Type {
		case "juju_model":
			c.Models++
		case "juju_offer":
			c.Offers++
		case "juju_application":
			units := 0
			if attributes["principal"] != "false" {
				units, _ = strconv.Atoi(attributes["units"])
			}
			c.Units[attributes["name"]] = units
			if attributes["model_type"] == "iaas" {
				c.Machines += units
			}
		case "juju_integration":
			c.Relations++
			if url := attributes["application.0.offer_url"] + attributes["application.1.offer_url"]; url != "" {
				c.Connections++
				consumed[attributes["model_uuid"]+url] = true
			}
		}
	}
	c.Consumed = len(consumed)
	return c
}

// chaosStorm keeps one address silent, loses one reply in ten, has one outage,
// and in between cuts connections, silences addresses and breaks Charmhub.
type chaosStorm struct {
	outage, lost *faultproxy.Injection
	outageAt     string
	// strikes counts the faults in between, and may be read after stop.
	strikes map[string]int
	stop    func()
}

func startStorm(t *testing.T, tf *harness.Test, seed uint64, scale chaosScale, charms []string) *chaosStorm {
	random := rand.New(rand.NewPCG(seed, 1))
	order := random.Perm(len(tf.Front.Addresses()))
	tf.Front.Address(order[0]).SetMode(faultproxy.Silent)
	live := []*faultproxy.Address{tf.Front.Address(order[1]), tf.Front.Address(order[2])}

	// The outage starts at a write, since a controller that has never answered is not waited for.
	writes := []string{"Application.Deploy*", "Application.AddRelation", "Application.DestroyRelation", "Application.DestroyApplication"}
	s := &chaosStorm{outageAt: writes[(seed-1)%uint64(len(writes))], strikes: map[string]int{}}
	s.outage = tf.Front.Inject(faultproxy.Rule{Call: s.outageAt, Skip: random.IntN(15)})
	s.lost, _ = tf.Front.LoseReplies(10, seed)

	breakCharmhub := func(charm string) {
		kind := []charmhub.Fault{charmhub.ServerError, charmhub.HTMLPage}[random.IntN(2)]
		if err := tf.Sandbox.FailCharmhub(charm, 1+random.IntN(3), kind); err != nil {
			t.Error(err)
		}
	}
	for _, charm := range charms {
		breakCharmhub(charm)
	}

	ctx, cancel := context.WithCancel(t.Context())
	outageDue := s.outage.Reached()
	// pass lets time pass, less of it if the outage comes, and all of the outage.
	pass := func(d time.Duration) {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		case <-outageDue:
			outageDue = nil
			for i, mode := range []faultproxy.Mode{faultproxy.Refusing, faultproxy.Silent} {
				live[i].SetMode(mode)
				live[i].Cut()
			}
			select {
			case <-ctx.Done():
			case <-time.After(scale.outage):
			}
		}
		for _, address := range live {
			address.SetMode(faultproxy.Up)
		}
	}
	var weather sync.WaitGroup
	weather.Go(func() {
		for ctx.Err() == nil {
			pass(time.Second + time.Duration(random.Int64N(int64(3*time.Second))))
			switch address, draw := live[random.IntN(2)], random.IntN(8); {
			case draw == 0:
				s.strikes["silences"]++
				address.SetMode(faultproxy.Silent)
				pass(scale.silence)
			case draw < 5 || len(charms) == 0:
				s.strikes["cuts"]++
				address.Cut()
			default:
				s.strikes["Charmhub faults"]++
				breakCharmhub(charms[random.IntN(len(charms))])
			}
		}
	})
	s.stop = func() {
		cancel()
		weather.Wait()
	}
	return s
}
