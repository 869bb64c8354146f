package acctest

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/juju/juju/api/client/annotations"
	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/applicationoffers"
	"github.com/juju/juju/api/client/keymanager"
	"github.com/juju/juju/api/client/modelconfig"
	"github.com/juju/juju/api/client/resources"
	"github.com/juju/juju/api/client/secrets"
	"github.com/juju/juju/api/client/spaces"
	"github.com/juju/juju/api/client/storage"
	"github.com/juju/juju/core/base"
	"github.com/juju/juju/core/constraints"
	"github.com/juju/juju/core/instance"
	coremodel "github.com/juju/juju/core/model"
	coresecrets "github.com/juju/juju/core/secrets"
	"github.com/juju/juju/rpc/params"
	jujustorage "github.com/juju/juju/storage"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/juju/client/transport"
)

var (
	exportSeeds = flag.Int("export.seeds", 2, "how many estates TestExport_randomEstates makes")
	exportFirst = flag.Uint64("export.first", 1, "the first seed of TestExport_randomEstates")
	exportSize  = flag.Int("export.applications", 4, "how many applications each model of TestExport_randomEstates has")
	exportUnits = flag.Int("export.units", 6, "how many units and spare machines a model of TestExport_randomEstates has at most")
)

var awkwardTexts = []string{
	`say "hi" \ there`, "${var.x} and %{ if y }", "$${kept} %%{kept} $$$", "two\nlines", "a:\n  - ${b}\n\n\tEOT\nEOT\n",
	"  indented\n  twice\n", "crlf\r\nends\r\n", "007", "1.10", "true", "null", " ", "naïve ☃", "# no comment",
}

// Exporting an estate and adopting it changes nothing, and the same files make an equal estate that exports to the same files.
func TestExport_randomEstates(t *testing.T) {
	t.Parallel()
	for seed := *exportFirst; seed < *exportFirst+uint64(*exportSeeds); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			tf := harness.New(t, harness.Machines, harness.Terraform("1.5"), harness.Superuser)
			e := drawExportEstate(t, tf, seed)
			models := []string{e[0].name, e[1].name}
			tf.Juju.Settle(models...)
			facts := estateFacts(tf, models...)

			first := runExport(t, tf, "-model", models[0], "-model", models[1])
			defer func() {
				if t.Failed() {
					t.Log(first.stderr, first.text())
				}
			}()
			right, wrong := variablesOf(t, first, e)
			adopter := first.forkWith(tf, wrong)
			adopter.Run("fmt", "-check", "-diff").ExpectSuccess()
			first.expectOnlyImports(t, adopter)
			harness.Equal(t, estateFacts(tf, models...), facts)
			adopter.Destroy()

			delete(first.files, "imports.tf")
			if literal := regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-|secret:[0-9a-v]{20}|hunter`).FindString(first.text()); literal != "" {
				t.Errorf("the configuration holds %q", literal)
			}
			first.forkWith(tf, right).Apply("")
			tf.Juju.Settle(models...)
			harness.Equal(t, estateFacts(tf, models...), facts)
			harness.Equal(t, runExport(t, tf, "-model", models[1], "-model", models[0], "-no-imports").files, first.files)
		})
	}
}

// variablesOf returns the true value of each variable that the export declares, and a wrong one.
func variablesOf(t *testing.T, e exported, models [2]*drawnModel) (right, wrong map[string]any) {
	t.Helper()
	right, wrong = map[string]any{}, map[string]any{}
	for _, m := range models {
		maps.Copy(right, m.variables)
	}
	var declared []string
	for _, match := range regexp.MustCompile(`variable "(\w+)"`).FindAllStringSubmatch(e.files["variables.tf"], -1) {
		declared, wrong[match[1]] = append(declared, match[1]), "./no-such-file"
		if strings.HasPrefix(match[1], "secret_") {
			wrong[match[1]] = map[string]string{"password": "wrong"}
		}
	}
	harness.Equal(t, slices.Sorted(slices.Values(declared)), slices.Sorted(maps.Keys(right)))
	return right, wrong
}

// drawnModel is a model that is being filled at random, through Juju's own API.
type drawnModel struct {
	*rand.Rand
	t          *testing.T
	tf         *harness.Test
	name       string
	kubernetes bool
	users      []harness.User

	spaces, pools, machines []string
	secrets                 []string // URIs
	// byCharm is keyed by "db", "web" and "logger", whatever the kind of model.
	byCharm   map[string][]string
	unitsLeft int
	variables map[string]any
}

func drawExportEstate(t *testing.T, tf *harness.Test, seed uint64) (models [2]*drawnModel) {
	random := rand.New(rand.NewPCG(seed, 0))
	users := []harness.User{tf.Juju.AddUser(tf.Name("ann")), tf.Juju.AddUser(tf.Name("bob"))}
	for i, suffix := range []string{"one", "two"} {
		m := &drawnModel{
			Rand: random, t: t, tf: tf, name: tf.Name(suffix), kubernetes: i == 1 && tf.Meets(harness.Kubernetes), users: users,
			byCharm: map[string][]string{}, unitsLeft: *exportUnits, variables: map[string]any{},
		}
		m.drawModel()
		m.drawSecrets()
		m.drawMachines()
		for n := range *exportSize {
			m.drawApplication(n)
		}
		m.drawIntegrations()
		models[i] = m
	}
	models[0].drawOffers(models[1])
	models[1].drawOffers(models[0])
	return models
}

func (m *drawnModel) maybe() bool                    { return m.IntN(2) == 0 }
func (m *drawnModel) oneOf(choices ...string) string { return choices[m.IntN(len(choices))] }

// variable spells the name of a variable as the export does.
func (m *drawnModel) variable(words ...string) string {
	return strings.ReplaceAll(strings.Join(words, "_"), "-", "_")
}

func (m *drawnModel) mustAll(results []params.ErrorResult, err error) {
	m.t.Helper()
	m.tf.Must(errors.Join(err, params.ErrorResults{Results: results}.Combine()))
}

func (m *drawnModel) annotate(tag names.Tag) {
	m.mustAll(annotations.NewClient(m.tf.Juju.Conn(m.name)).Set(map[string]map[string]string{
		tag.String(): {m.oneOf("owner", "for", "rack no"): m.oneOf(awkwardTexts...)},
	}))
}

func (m *drawnModel) drawModel() {
	add := m.tf.Juju.AddModel
	if m.kubernetes {
		add = m.tf.Juju.AddKubernetesModel
	}
	uuid := add(m.name)
	conn := m.tf.Juju.Conn(m.name)
	config := map[string]any{}
	for _, setting := range [][2]string{
		{"update-status-hook-interval", "7m"}, {"automatically-retry-hooks", "false"}, {"resource-tags", "team=db tier=2"},
		{"logging-config", "<root>=WARNING;unit=DEBUG"}, {"net-bond-reconfigure-delay", "19"},
	} {
		if m.maybe() {
			config[setting[0]] = setting[1]
		}
	}
	for i, name := range []string{"inner", "outer"} {
		if !m.kubernetes && m.tf.Meets(harness.SandboxCloud) && m.IntN(3) > 0 {
			m.tf.Must(spaces.NewAPI(conn).CreateSpace(name, control.Subnets[i*2:i*2+1+m.IntN(2-i)], true))
			m.spaces = append(m.spaces, name)
		}
	}
	if len(m.spaces) > 0 && m.IntN(3) == 0 {
		config["default-space"] = m.spaces[0]
	}
	m.tf.Must(modelconfig.NewClient(conn).ModelSet(config))
	if m.maybe() {
		m.tf.Must(modelconfig.NewClient(conn).SetModelConstraints(constraints.MustParse(m.oneOf("mem=2G", "arch=amd64 mem=3G"))))
	}
	if m.maybe() {
		m.annotate(names.NewModelTag(uuid))
	}
	if m.tf.Can(transport.ChangeStoragePools) && m.IntN(3) > 0 { // otherwise the pool could not be destroyed
		provider, attributes := "tmpfs", map[string]any{"note": m.oneOf(awkwardTexts...)}
		if m.kubernetes {
			provider, attributes = "kubernetes", map[string]any{"storage-class": "fast"}
		}
		m.tf.Must(storage.NewClient(conn).CreatePool("fast", provider, attributes))
		m.pools = append(m.pools, "fast")
	}
	for n := m.IntN(3); n > 0 && !m.kubernetes; n-- {
		line, _ := numberedKey(m.tf, byte(n))
		m.mustAll(keymanager.NewClient(conn).AddKeys("admin", line))
	}
	for _, user := range m.users {
		if m.maybe() {
			m.tf.Juju.Grant(m.name, user, m.oneOf("read", "write", "admin"))
		}
	}
}

func (m *drawnModel) drawSecrets() {
	if !m.tf.Can(transport.Secrets) {
		return
	}
	for _, name := range []string{"api-key", ""}[:m.IntN(3)] {
		value := map[string]string{"password": fmt.Sprint("hunter", m.Uint32())}
		uri, err := secrets.NewClient(m.tf.Juju.Conn(m.name)).CreateSecret(name, m.oneOf("", `a "key"`),
			map[string]string{"password": encodedSecret(value["password"])})
		m.tf.Must(err)
		parsed, err := coresecrets.ParseURI(uri)
		m.tf.Must(err)
		m.secrets = append(m.secrets, "secret:"+parsed.ID)
		if name == "" {
			name = "unnamed"
		}
		m.variables[m.variable("secret", m.name, name)] = value
	}
}

func (m *drawnModel) drawMachines() {
	for n := min(m.IntN(4), m.unitsLeft/2); n > 0 && !m.kubernetes; n-- {
		machine := params.AddMachineParams{
			Jobs: []coremodel.MachineJob{coremodel.JobHostUnits}, Base: &params.Base{Name: "ubuntu", Channel: "22.04"},
			Constraints: constraints.MustParse(m.oneOf("", "cores=2", "mem=1G")),
		}
		if len(m.machines) > 0 && m.tf.Meets(harness.NestedContainers) && m.IntN(3) == 0 {
			machine.Placement = instance.MustParsePlacement("lxd:" + m.machines[0])
		}
		id := m.tf.Juju.AddMachine(m.name, machine)
		m.machines, m.unitsLeft = append(m.machines, id), m.unitsLeft-1
		if m.maybe() {
			m.annotate(names.NewMachineTag(id))
		}
	}
}

func (m *drawnModel) drawApplication(n int) {
	kind := []string{"db", "web", m.oneOf("db", "web", "logger")}[min(n, 2)]
	if m.kubernetes && kind == "logger" {
		kind = "web"
	}
	name := fmt.Sprintf("%s%s-n%d", m.oneOf("", "my-"), kind, n)
	m.byCharm[kind] = append(m.byCharm[kind], name)
	m.deploy(name, kind)

	api, config := application.NewClient(m.tf.Juju.Conn(m.name)), map[string]string{}
	texts := map[string]string{"db": "motd", "web": "title", "logger": "level"}
	if m.IntN(4) > 0 {
		config[texts[kind]] = m.oneOf(append(awkwardTexts, "in "+m.tf.Juju.UUID(m.name)+"$")...)
	}
	if kind == "logger" {
		m.tf.Juju.SetConfig(m.name, name, config)
		return
	}
	for _, option := range [][]string{
		{"port", "80", "-1", "9007199254740"}, {"debug", "true"}, {"trust", "true"}, {"ratio", "0.25", "3"},
	} {
		if m.IntN(3) == 0 && (option[0] != "ratio" || kind == "db") {
			config[option[0]] = m.oneOf(option[1:]...)
		}
	}
	if len(m.secrets) > 0 && m.maybe() {
		uri, err := coresecrets.ParseURI(m.oneOf(m.secrets...))
		m.tf.Must(err)
		faults, err := secrets.NewClient(m.tf.Juju.Conn(m.name)).GrantSecret(uri, "", []string{name})
		m.tf.Must(errors.Join(append(faults, err)...))
		config[map[string]string{"db": "password", "web": "token"}[kind]] = uri.String()
	}
	exposed := m.IntN(3) == 0
	if exposed && m.kubernetes {
		config["juju-external-hostname"] = name + ".example.com"
	}
	m.tf.Juju.SetConfig(m.name, name, config)
	if len(m.spaces) > 0 && m.maybe() {
		bindings := map[string]string{m.oneOf("", "db"): m.oneOf(append(m.spaces, "alpha")...)}
		m.tf.Must(api.MergeBindings(params.ApplicationMergeBindingsArgs{
			Args: []params.ApplicationMergeBindings{{ApplicationTag: "application-" + name, Bindings: bindings}},
		}))
	}
	if exposed {
		m.expose(api, name)
	}
	m.addUnits(api, name)
}

func (m *drawnModel) expose(api *application.Client, name string) {
	var rules map[string]params.ExposedEndpoint
	switch sources := (params.ExposedEndpoint{}); m.IntN(3) {
	case 0:
		sources.ExposeToSpaces = m.spaces
		fallthrough
	case 1:
		sources.ExposeToCIDRs = []string{"192.0.2.0/24", "198.51.100.0/24"}
		rules = map[string]params.ExposedEndpoint{m.oneOf("", "db"): sources}
	}
	m.tf.Must(api.Expose(name, rules))
}

func (m *drawnModel) deploy(name, kind string) {
	charm, resource, content := kind, "schema", "create table t ();\n"
	if m.kubernetes {
		charm, resource, content = kind+"-k8s", "image", "registrypath: registry.example.com/db:1\nusername: me\npassword: hunter2\n"
	}
	if !m.tf.Can(transport.DeployFromRepository) {
		m.tf.Juju.DeployUnits(m.name, name, charm, 0)
		return
	}
	arg := application.DeployFromRepositoryArg{
		ApplicationName: name, CharmName: charm, NumUnits: new(0), Base: new(base.MustParseBaseFromString("ubuntu@22.04")),
	}
	if kind != "logger" {
		arg.Cons = constraints.MustParse(m.oneOf("", "", "mem=1G", "arch=amd64 mem=1536M"))
	}
	if kind == "db" {
		arg.Channel = new(m.oneOf("14/stable", "14/edge", "14/beta"))
		if m.IntN(3) == 0 {
			arg.Channel, arg.Revision = new("14/edge"), new(1)
		}
		if m.IntN(3) == 0 {
			arg.Resources = map[string]string{resource: "2"}
		}
		if m.maybe() && m.tf.Can(transport.ShowDirectives) {
			pool := "rootfs"
			if m.kubernetes {
				pool = "kubernetes"
			}
			arg.Storage = map[string]jujustorage.Constraints{
				"data": {Pool: m.oneOf(append(m.pools, pool)...), Size: 1024 << m.IntN(2), Count: 1},
			}
		}
	}
	_, _, faults := application.NewClient(m.tf.Juju.Conn(m.name)).DeployFromRepository(arg)
	m.tf.Must(errors.Join(faults...))
	if kind == "db" && m.IntN(3) == 0 {
		api, err := resources.NewClient(m.tf.Juju.Conn(m.name))
		m.tf.Must(err)
		m.tf.Must(api.Upload(name, resource, "upload.sql", "", strings.NewReader(content)))
		m.variables[m.variable(m.name, name, "resource", resource)] = m.tf.WriteFile(resource+".upload", content)
	}
}

func (m *drawnModel) addUnits(api *application.Client, name string) {
	count := min(m.IntN(4), m.unitsLeft)
	m.unitsLeft -= count
	if m.kubernetes {
		m.tf.Juju.Scale(m.name, name, count)
		return
	}
	for range count {
		arg := application.AddUnitsParams{ApplicationName: name, NumUnits: 1}
		switch choice, free := m.IntN(4), m.machinesFor(name); {
		case choice < 2 && len(free) > 0:
			arg.Placement = []*instance.Placement{instance.MustParsePlacement(m.oneOf(free...))}
		case choice == 2 && m.tf.Meets(harness.NestedContainers):
			arg.Placement = []*instance.Placement{instance.MustParsePlacement("lxd")}
		}
		_, err := api.AddUnits(arg)
		m.tf.Must(err)
	}
}

// machinesFor lists the added machines that suit another unit. Two of one charm could need the same mount point.
func (m *drawnModel) machinesFor(name string) []string {
	applications, free := m.tf.Juju.Status(m.name).Applications, slices.Clone(m.machines)
	if !strings.HasPrefix(applications[name].Base.Channel, "22.04") {
		return nil
	}
	for other, app := range applications {
		for _, unit := range app.Units {
			if other == name || slices.Contains(m.byCharm["db"], name) && slices.Contains(m.byCharm["db"], other) {
				free = slices.DeleteFunc(free, func(id string) bool { return id == unit.Machine })
			}
		}
	}
	return free
}

// drawIntegrations leaves the first web application free to consume an offer.
func (m *drawnModel) drawIntegrations() {
	for _, web := range m.byCharm["web"][1:] {
		m.tf.Juju.Relate(m.name, web, m.oneOf(m.byCharm["db"]...))
	}
	for _, logger := range m.byCharm["logger"] {
		db := m.oneOf(m.byCharm["db"]...)
		m.tf.Juju.Relate(m.name, logger+":host", db)
		if m.maybe() {
			m.tf.Juju.Relate(m.name, logger+":metrics", db)
		}
	}
}

func (m *drawnModel) drawOffers(consumer *drawnModel) {
	api, owner := applicationoffers.NewClient(m.tf.Juju.Controller()), m.tf.Juju.Admin.Account.Username
	db := m.oneOf(m.byCharm["db"]...)
	name := m.oneOf(db, "shared-db")
	m.mustAll(api.Offer(m.tf.Juju.UUID(m.name), db, []string{"db", "metrics"}[:1+m.IntN(2)], owner, name, ""))
	url := owner + "/" + m.name + "." + name
	for _, user := range m.users {
		if m.maybe() {
			m.tf.Must(api.GrantOffer(user.Name, m.oneOf("read", "consume", "admin"), url))
		}
	}
	if m.IntN(4) == 0 {
		return
	}
	url = m.oneOf("", "this-controller:") + url // Juju's CLI adds the controller's name
	alias := "far-db"
	if name == "shared-db" && m.maybe() {
		alias = name
	}
	m.tf.Juju.Consume(consumer.name, url, alias)
	m.tf.Juju.Relate(consumer.name, consumer.byCharm["web"][0], alias+":db")
}
