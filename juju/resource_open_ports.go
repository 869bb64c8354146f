package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceOpenPorts() shim.Resource {
	r := &lifecycle.Resource{
		Kind:         "ports of application",
		Name:         lifecycle.NameFrom("application"),
		InModel:      true,
		Applications: applicationNamedBy("application"),
		InPlace:      lifecycle.InPlace{Attributes: []string{"application"}},
	}
	return r.Define(&schema.Resource{
		Description: "Opens ports on every unit of an application, for a charm that does not open them itself. Other ports " +
			"are left as they are. On most clouds the application must also be exposed. For a subordinate, make this " +
			"resource depend on the subordinate's integration. Units that the subordinate gains later get their ports in the " +
			"next apply.\n\n" +
			"The provider runs `open-port` and `close-port` on the units. So it needs admin access to the model, and waits " +
			"for the unit agents, even to destroy this resource. Juju does not record who opened a port: if the charm opens " +
			"one of the same ports, destroying this resource closes it too.\n\n" +
			"On Kubernetes, Juju does not accept port ranges, and does not report these ports. A plan detects a new unit " +
			"there, but not a port that was closed outside Terraform.",

		CreateWithoutTimeout: r.Create(resourceOpenPortsCreate),
		ReadWithoutTimeout:   r.Read(resourceOpenPortsRead),
		UpdateWithoutTimeout: r.Update(resourceOpenPortsUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceOpenPortsDelete),
		Importer:             r.Importer(resourceOpenPortsImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateOpenPorts),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:  []lifecycle.Func{planOpenPorts},
			Check: checkOpenPorts,
		}),

		Schema: map[string]*schema.Schema{
			"application": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.ApplicationName),
				Description:      "The application's name. A change replaces the resource.",
			},
			"ports": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Ports),
				StateFunc:        lifecycle.CanonicalForm(canon.Ports),
				DiffSuppressFunc: lifecycle.SuppressEquivalent(canon.PortsEqual),
				Description: "Ports and ranges, separated by commas, such as `80,443/tcp,8000-8010/udp,icmp`. The " +
					"default protocol is TCP.",
			},
			"missing": {
				Type:     schema.TypeMap,
				Computed: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The ports that are not open yet, keyed by unit name. The next apply opens them, so this is " +
					"empty after a successful apply.",
			},
		},
	})
}

func resourceOpenPortsCreate(ctx context.Context, op *lifecycle.Operation) error {
	if err := checkOpenPorts(ctx, op); err != nil {
		return err
	}
	units, err := op.Model.ClaimPorts(ctx, op.GetString("application"), portsOf(op.NewState))
	if err != nil {
		return lifecycle.AttributeError("application", err)
	}
	touched, err := openPorts(ctx, op, units)
	if err == nil || touched {
		op.SetID(op.Model.UUID, op.GetString("application"))
	}
	return err
}

func resourceOpenPortsRead(ctx context.Context, op *lifecycle.Operation) error {
	app, err := liveApplication(ctx, op, op.GetString("application"))
	if err != nil {
		return err
	}
	openedUnitsKey.Set(op.Request, slices.DeleteFunc(openedUnitsKey.Get(op.Request), func(name string) bool {
		return !slices.ContainsFunc(app.Units, func(u client.Unit) bool { return u.Name == name })
	}))
	op.SetID(op.Model.UUID, op.GetString("application"))
	storeMissingPorts(op, missingPorts(op, app.Units))
	return nil
}

func resourceOpenPortsUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.UpdateStep(changePorts, "ports", "missing")}
}

func resourceOpenPortsDelete(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.ClosePorts(ctx, op.GetString("application"), portsOf(op.NewState))
}

// resourceOpenPortsImport takes the ports from the ID, since nothing in Juju tells them from the charm's own.
func resourceOpenPortsImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	const form = "MODEL:APPLICATION:PORTS"
	parts, err := op.ImportInModel(ctx, id, form)
	if err != nil {
		return err
	}
	ports, err := canon.Ports(parts[1])
	if err == nil && ports == "" {
		return lifecycle.MalformedIDError(id, form)
	}
	op.Set("application", parts[0])
	op.Set("ports", ports)
	return err
}

func portsOf(object shim.Value) []string {
	ports, _ := canon.PortList(object.At("ports").AsString()) // validation has parsed them
	return ports
}

func validateOpenPorts(op *lifecycle.Operation) error {
	if ports := op.Config.At("ports"); ports.IsSet() && len(canon.List(ports.AsString())) == 0 {
		return lifecycle.AttributeError("ports", errors.New("ports must name at least one port"))
	}
	return nil
}

func planOpenPorts(_ context.Context, op *lifecycle.Operation) error {
	switch {
	case op.PriorState.IsNull(), !op.PriorState.At("missing").IsEmpty():
		op.SetExactly("missing", map[string]string{})
	case op.Meta.Planned.GrowingApplications.Has(lifecycle.StoredModelRef(op.PriorState), op.GetString("application")):
		op.SetExactly("missing", shim.Unknown) // so that the same apply opens them on the new units
	}
	return nil
}

func checkOpenPorts(_ context.Context, op *lifecycle.Operation) error {
	for _, port := range portsOf(op.NewState) {
		if op.Model.Kubernetes() && strings.Contains(port, "-") {
			return lifecycle.AttributeError("ports",
				fmt.Errorf("on Kubernetes, Juju cannot open a port range such as %s; list each port separately", port))
		}
	}
	return nil
}

// openedUnitsKey lists the units on which an apply opened all the ports. Only Kubernetes needs it, where status does not show them.
const openedUnitsKey shim.PrivateKey[[]string] = "units"

// missingPorts finds which of the configured ports each unit lacks.
func missingPorts(op *lifecycle.Operation, units []client.Unit) client.PortsByUnit {
	missingByUnit := client.PortsByUnit{}
	for _, unit := range units {
		ports := portsOf(op.NewState)
		if !op.Model.Kubernetes() {
			ports = slices.DeleteFunc(ports, func(port string) bool { return slices.Contains(unit.OpenPorts, port) })
		} else if slices.Contains(openedUnitsKey.Get(op.Request), unit.Name) {
			continue
		}
		if len(ports) > 0 {
			missingByUnit[unit.Name] = ports
		}
	}
	return missingByUnit
}

func storeMissingPorts(op *lifecycle.Operation, missingByUnit client.PortsByUnit) {
	missing := map[string]string{}
	for unit, ports := range missingByUnit {
		missing[unit] = strings.Join(ports, ",")
	}
	op.SetExactly("missing", missing)
}

// openPorts reports whether it may have opened any.
func openPorts(ctx context.Context, op *lifecycle.Operation, units []client.Unit) (touched bool, err error) {
	openedUnitsKey.Set(op.Request, nil) // a pod's name may have been used again
	missingByUnit := missingPorts(op, units)
	if touched, err = op.Model.OpenPorts(ctx, missingByUnit); err != nil {
		storeMissingPorts(op, missingByUnit)
		return touched, lifecycle.AttributeError("ports", err)
	}
	storeMissingPorts(op, nil)
	if op.Model.Kubernetes() {
		openedUnitsKey.Set(op.Request, slices.Sorted(maps.Keys(missingByUnit)))
	}
	return touched, nil
}

// changePorts closes first, and in a command of its own: Juju refuses a range that overlaps one that is still open.
func changePorts(ctx context.Context, op *lifecycle.Operation) error {
	if err := checkOpenPorts(ctx, op); err != nil {
		return err
	}
	units, err := op.Model.ClaimPorts(ctx, op.GetString("application"), portsOf(op.NewState))
	if err == nil && op.HasChange("ports") {
		// ClosePorts skips the ports that ClaimPorts has just reserved.
		err = op.Model.ClosePorts(ctx, op.GetString("application"), portsOf(op.PriorState))
	}
	if err != nil {
		return err
	}
	// If this fails, some of the new ports may be open. The state then has them all, and says which are missing.
	_, err = openPorts(ctx, op, units)
	op.SetPartial("ports", op.NewState.At("ports"))
	op.SetPartial("missing", op.NewState.At("missing"))
	return err
}
