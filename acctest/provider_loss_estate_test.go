package acctest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

// The resources that every estate has.
const (
	estateNodes  = "juju_machine.node"
	estateSecret = "juju_secret.token"
)

// estate is the configuration that TestLoss_randomEdits edits. It has three models: juju_model.this on machines,
// juju_model.pods on Kubernetes, and juju_model.other, whose one application consumes offers.
type estate struct {
	// An estate leaves out what its controller lacks.
	hasKubernetes, hasContainers, hasSecrets, hasDisks bool
	// onlyPods makes juju_model.this a Kubernetes model, and the only one.
	onlyPods bool

	// modelSuffix ends the name of juju_model.this.
	modelSuffix string
	// nodes is the count of juju_machine.node, whose machines have a disk each.
	nodes int
	// machines and applications are keyed by the labels of their resources.
	machines     map[string]estateMachine
	applications map[string]estateApplication
	// integrations holds the labels of a provider and a requirer.
	integrations [][2]string
}

type estateMachine struct {
	// host is the address of the machine that holds this one, if it is a container.
	host          string
	memory        int
	allowDataLoss bool
}

type estateApplication struct {
	name, charm string
	// pool is "lxd" for storage that outlives its machine, and "rootfs" for storage that does not.
	pool                       string
	keepStorage, allowDataLoss bool

	// memory is a pod's limit in MiB, or 0 for none.
	memory int

	// units counts only if places is empty.
	units int
	// places has an entry for each unit: a machine's address, "lxd:" and such an address, or "lxd".
	places []string

	granted bool
	// offer is the name of the application's offer, if it has one.
	offer                string
	consumed, forceOffer bool
}

func newEstate(tf *harness.Test) estate {
	e := estate{
		hasKubernetes: tf.Meets(harness.Kubernetes), hasContainers: tf.Meets(harness.NestedContainers),
		hasSecrets: tf.Can(transport.Secrets), hasDisks: tf.Can(transport.MachineDisks),

		nodes:    4,
		machines: map[string]estateMachine{"spare": {memory: 1}, "box": {host: nodeAddress(0), memory: 1}},
		applications: map[string]estateApplication{
			"db": {name: "db", charm: "store", pool: "rootfs", units: 2, offer: "sql", consumed: true, granted: true},
			"vault": {name: "vault", charm: "store", pool: "lxd", keepStorage: true,
				places: []string{nodeAddress(1), nodeAddress(3)}},
			"cache":  {name: "cache", charm: "store", pool: "rootfs", places: []string{"lxd:" + nodeAddress(1)}, offer: "shared"},
			"files":  {name: "files", charm: "store", pool: "lxd", places: []string{nodeAddress(3)}},
			"web":    {name: "web", charm: "web", places: []string{nodeAddress(0), nodeAddress(2)}, granted: true},
			"logger": {name: "logger", charm: "logger"},
			"pod":    {name: "pod", charm: "db-k8s", units: 2},
		},
		integrations: [][2]string{{"db", "web"}, {"db", "logger"}, {"web", "logger"}},
	}
	if !e.hasKubernetes {
		delete(e.applications, "pod")
	}
	if !e.hasContainers {
		delete(e.machines, "box")
		e.applications["cache"].places[0] = nodeAddress(1)
	}
	return e
}

// newPodEstate is small, since each unit is a real pod on a real cluster.
func newPodEstate() estate {
	return estate{onlyPods: true, applications: map[string]estateApplication{
		"db":    {name: "db", charm: "db-k8s", units: 2},
		"vault": {name: "vault", charm: "db-k8s", units: 1, keepStorage: true},
	}}
}

// clone returns a copy to edit. Edits replace an application's places, and never write into them.
func (e estate) clone() estate {
	e.machines, e.applications, e.integrations = maps.Clone(e.machines), maps.Clone(e.applications), slices.Clone(e.integrations)
	return e
}

func nodeAddress(index int) string { return fmt.Sprintf("%s[%d]", estateNodes, index) }

// machineAddresses returns the addresses of the nodes, and then of the other machines.
func (e estate) machineAddresses() (addresses []string) {
	for index := range e.nodes {
		addresses = append(addresses, nodeAddress(index))
	}
	for _, label := range slices.Sorted(maps.Keys(e.machines)) {
		addresses = append(addresses, "juju_machine."+label)
	}
	return addresses
}

// dropMachine takes out what is placed on a machine that has left the configuration.
func (e estate) dropMachine(address string) {
	for label, app := range e.applications {
		if len(app.places) > 0 {
			app.units = 0
			app.places = slices.DeleteFunc(slices.Clone(app.places), func(place string) bool {
				return strings.TrimPrefix(place, "lxd:") == address
			})
			e.applications[label] = app
		}
	}
	for label, machine := range e.machines {
		if machine.host == address {
			delete(e.machines, label)
			e.dropMachine("juju_machine." + label)
		}
	}
}

func (e estate) hcl() string {
	if e.onlyPods {
		hcl := strings.Replace(harness.KubernetesModel, "local.model", `"${local.model}`+e.modelSuffix+`"`, 1)
		for _, label := range slices.Sorted(maps.Keys(e.applications)) {
			hcl += strings.ReplaceAll(e.applications[label].hcl(label), "juju_model.pods", modelAddress)
		}
		return hcl
	}
	hcl := fmt.Sprintf(`
resource "juju_model" "this" {
  name = "${local.model}%s"
  cloud { name = local.machine_cloud }
}
resource "juju_model" "other" {
  name = "${local.model}-other"
  cloud { name = local.machine_cloud }
}
`, e.modelSuffix)
	hcl += elsewhere(appHCL("client", webCharm, "units = 0"))
	if e.hasKubernetes {
		hcl += `
resource "juju_model" "pods" {
  name = "${local.model}-pods"
  cloud { name = local.kubernetes_cloud }
}
`
	}
	if e.hasSecrets {
		hcl += ownResourceHCL("juju_secret", "token", `value = { token = "x" }`)
	}
	node := []string{fmt.Sprint("count = ", e.nodes), `name = "node-${count.index}"`}
	if e.hasDisks {
		node = append(node, `disks = "loop,1,1G"`)
	}
	hcl += ownResourceHCL("juju_machine", "node", node...)
	for _, label := range slices.Sorted(maps.Keys(e.machines)) {
		hcl += e.machines[label].hcl(label)
	}
	for _, label := range slices.Sorted(maps.Keys(e.applications)) {
		app := e.applications[label]
		app.granted = app.granted && e.hasSecrets
		hcl += app.hcl(label)
	}
	for _, pair := range e.integrations {
		provided, required := "db", "db"
		if e.applications[pair[1]].charm == "logger" {
			provided, required = "juju-info", "host"
		}
		hcl += integrationHCL(pair[0]+"_"+pair[1],
			fmt.Sprintf("%s; endpoint = %q", sideHCL(pair[0]), provided), fmt.Sprintf("%s; endpoint = %q", sideHCL(pair[1]),
				required))
	}
	return hcl
}

// ownResourceHCL declares a resource in juju_model.this.
func ownResourceHCL(kind, label string, arguments ...string) string {
	return fmt.Sprintf("\nresource %q %q {\n  model_uuid = juju_model.this.uuid\n  %s\n}\n", kind, label,
		strings.Join(arguments, "\n  "))
}

func (m estateMachine) hcl(label string) string {
	arguments := []string{
		fmt.Sprintf("name = %q", label), fmt.Sprintf(`constraints = "mem=%dG"`, m.memory), fmt.Sprint("allow_data_loss = ",
			m.allowDataLoss),
	}
	if m.host != "" {
		arguments = append(arguments, `placement = "lxd:${`+m.host+`.machine_id}"`)
	}
	return ownResourceHCL("juju_machine", label, arguments...)
}

func (a estateApplication) hcl(label string) string {
	arguments := []string{
		fmt.Sprintf("name = %q", a.name), fmt.Sprintf("charm { name = %q }", a.charm), a.layoutHCL(),
		fmt.Sprint("keep_storage = ", a.keepStorage), fmt.Sprint("allow_data_loss = ", a.allowDataLoss),
	}
	if a.memory > 0 {
		arguments = append(arguments, fmt.Sprintf(`constraints = "mem=%dM"`, a.memory))
	}
	if a.pool != "" {
		arguments = append(arguments, fmt.Sprintf(`storage_directives = { data = "%s,1,1G" }`, a.pool))
	}
	hcl := ownResourceHCL("juju_application", label, arguments...)
	if a.charm == "db-k8s" {
		return strings.ReplaceAll(hcl, "juju_model.this", "juju_model.pods")
	}
	if a.granted {
		hcl += ownResourceHCL("juju_access_secret", label,
			"secret_id = "+estateSecret+".secret_id", "applications = [juju_application."+label+".name]")
	}
	if a.offer != "" {
		// The timeout turns a removal that waits for ever on a consumer into an error that the test can show.
		hcl += offerHCL(label, label, fmt.Sprintf("name = %q", a.offer), `endpoints = ["db"]`,
			fmt.Sprint("allow_force_destroy = ", a.forceOffer), `timeouts { delete = "2m" }`)
	}
	if a.offer != "" && a.consumed {
		hcl += elsewhere(integrationHCL("client_"+label, sideHCL("client"), "offer_url = juju_offer."+label+".url"))
	}
	return hcl
}

func (a estateApplication) layoutHCL() string {
	var ids, directives []string
	for _, place := range a.places {
		switch host, inContainer := strings.CutPrefix(place, "lxd:"); {
		case place == "lxd":
			directives = append(directives, place)
		case inContainer:
			directives = append(directives, "lxd:${"+host+".machine_id}")
		default:
			ids, directives = append(ids, place+".machine_id"), append(directives, "${"+place+".machine_id}")
		}
	}
	switch {
	case a.charm == "logger":
		return ""
	case len(a.places) == 0:
		return fmt.Sprint("units = ", a.units)
	case len(ids) == len(a.places):
		return "machines = [" + strings.Join(ids, ", ") + "]"
	default:
		return `placement = "` + strings.Join(directives, ",") + `"`
	}
}

// fits reports whether Juju can put a unit at a place. A container cannot have storage from the cloud's pool.
func (e estate) fits(app estateApplication, place string) bool {
	inContainer := strings.HasPrefix(place, "lxd") || e.machines[strings.TrimPrefix(place, "juju_machine.")].host != ""
	return !inContainer || e.hasContainers && app.pool != "lxd"
}

func (a estateApplication) unitCount() int {
	if len(a.places) > 0 {
		return len(a.places)
	}
	return a.units
}
