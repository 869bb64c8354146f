package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_open_ports"] = resourceOpenPorts }

func resourceOpenPorts() *resource {
	return &resource{
		Kind: "ports of application", Name: nameAt("application"), InModel: true,
		Description: "Opens ports on every unit of an application whose charm does not open them itself, and leaves all other ports alone. " +
			"On most clouds the application must also be exposed. For a subordinate, depend on its integration; " +
			"the units that it gains later get their ports from the next apply.\n\n" +
			"It runs `open-port` and `close-port` on the units, so it needs admin access to the model and waits for their agents, also when it is destroyed. " +
			"Juju does not record who opened a port, so one that the charm opens too is closed along with the rest. " +
			"On Kubernetes, Juju takes no ranges and does not show these ports: a new unit is noticed, but a port that somebody closed is not.",
		Schema: attributes{
			"application": text("The application's name.", required, replaces, checkedBy(canon.ApplicationName)),
			"ports": text("Ports and ranges, separated by commas, such as `80,443/tcp,8000-8010/udp,icmp`. The default protocol is TCP.",
				required, canonical(canon.Ports, canon.PortsEqual)),
			"missing": textMap("The ports that each unit lacks. The next apply opens them, so it is empty after one.", computed),
		},
		Applications: func(object shim.Value) []string { return []string{object.At("application").String()} },
		Validate:     validateOpenPorts, Plan: planOpenPorts, Check: checkOpenPorts,
		Create: createOpenPorts, Read: readOpenPorts, Update: updateOpenPorts,
		Delete: func(ctx context.Context, op *operation) error {
			return op.model.ClosePorts(ctx, op.text("application"), portsOf(op.State))
		},
		Import: importOpenPorts,
	}
}

func portsOf(object shim.Value) []string {
	ports, _ := canon.PortList(object.At("ports").String()) // validation has parsed them
	return ports
}

func validateOpenPorts(op *operation) error {
	if ports := op.Config.At("ports"); ports.Known() && !ports.Null() && len(canon.List(ports.String())) == 0 {
		return at("ports", errors.New("ports must name at least one port"))
	}
	return nil
}

func planOpenPorts(_ context.Context, op *operation) error {
	switch {
	case op.Prior.Null(), !op.Prior.At("missing").Blank():
		op.SetExactly("missing", map[string]string{})
	case op.run.notes.has(fact{applicationGrows, storedModel(op.Prior), op.text("application")}):
		op.SetExactly("missing", shim.Unknown) // so that the same apply opens them on the new units
	}
	return nil
}

func checkOpenPorts(_ context.Context, op *operation) error {
	for _, port := range portsOf(op.State) {
		if op.model.Kubernetes() && strings.Contains(port, "-") {
			return at("ports", fmt.Errorf("on Kubernetes Juju opens no ranges, such as %s; list each port", port))
		}
	}
	return nil
}

// lackedPorts finds which of the named ports each unit lacks. Kubernetes does not show
// them in status, so there it goes by the units on which an earlier apply opened them all.
func (op *operation) lackedPorts(units []client.Unit) client.PortsByUnit {
	lacked := client.PortsByUnit{}
	for _, unit := range units {
		ports := portsOf(op.State)
		if !op.model.Kubernetes() {
			ports = slices.DeleteFunc(ports, func(port string) bool { return slices.Contains(unit.OpenPorts, port) })
		} else if slices.Contains(op.Memory.Units, unit.Name) {
			continue
		}
		if len(ports) > 0 {
			lacked[unit.Name] = ports
		}
	}
	return lacked
}

func (op *operation) storeMissingPorts(lacked client.PortsByUnit) {
	missing := map[string]string{}
	for unit, ports := range lacked {
		missing[unit] = strings.Join(ports, ",")
	}
	op.SetExactly("missing", missing)
}

// openPorts reports whether it may have opened any.
func (op *operation) openPorts(ctx context.Context, units []client.Unit) (touched bool, err error) {
	op.Memory.Units = nil // a pod's name may have been used again
	lacked := op.lackedPorts(units)
	if touched, err = op.model.OpenPorts(ctx, lacked); err != nil {
		op.storeMissingPorts(lacked)
		return touched, at("ports", err)
	}
	op.storeMissingPorts(nil)
	if op.model.Kubernetes() {
		op.Memory.Units = slices.Sorted(maps.Keys(lacked))
	}
	return touched, nil
}

func createOpenPorts(ctx context.Context, op *operation) error {
	if err := checkOpenPorts(ctx, op); err != nil {
		return err
	}
	units, err := op.model.ClaimPorts(ctx, op.text("application"), portsOf(op.State))
	if err != nil {
		return at("application", err)
	}
	touched, err := op.openPorts(ctx, units)
	if err == nil || touched {
		op.setID(op.model.UUID, op.text("application"))
	}
	return err
}

func readOpenPorts(ctx context.Context, op *operation) error {
	app, err := op.liveApplication(ctx, op.text("application"))
	if err != nil {
		return err
	}
	op.Memory.Units = slices.DeleteFunc(op.Memory.Units, func(name string) bool {
		return !slices.ContainsFunc(app.Units, func(u client.Unit) bool { return u.Name == name })
	})
	op.setID(op.model.UUID, op.text("application"))
	op.storeMissingPorts(op.lackedPorts(app.Units))
	return nil
}

// updateOpenPorts closes first, and in a command of its own: Juju refuses a range that overlaps one that is still open.
func updateOpenPorts(op *operation) []step {
	var units []client.Unit
	op.Keep("missing")
	return []step{
		{do: func(ctx context.Context) (err error) {
			if err = checkOpenPorts(ctx, op); err == nil {
				units, err = op.model.ClaimPorts(ctx, op.text("application"), portsOf(op.State))
			}
			return err
		}},
		on("ports", func(ctx context.Context) error {
			return op.model.ClosePorts(ctx, op.text("application"), portsOf(op.Prior)) // those that stay are claimed
		}),
		// If this fails, the state has the new ports, some of which may be open, and says which are missing.
		{do: func(ctx context.Context) error {
			_, err := op.openPorts(ctx, units)
			return err
		}},
	}
}

// importOpenPorts takes the ports from the ID, since nothing in Juju tells them from the charm's own.
func importOpenPorts(ctx context.Context, op *operation, id string) error {
	const form = "MODEL:APPLICATION:PORTS"
	parts, err := op.importInModel(ctx, id, form)
	if err != nil {
		return err
	}
	ports, err := canon.Ports(parts[1])
	if err == nil && ports == "" {
		return malformedID(id, form)
	}
	op.Set("application", parts[0])
	op.Set("ports", ports)
	return err
}
