package client

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-juju/juju/client/transport"
)

// WhyPodsStay says why UpdatePods must leave an application's pods as they are. It returns "" if nothing is in the way.
func (m *Model) WhyPodsStay(ctx context.Context, application string) (string, error) {
	if can, err := m.Can(ctx, transport.ScalingUpdatesPods); err != nil || !can {
		return "this version of Juju has no call that only restarts pods", err
	}
	status, err := m.statusWith(ctx, application)
	if err != nil {
		return "", err
	}
	declared, err := m.charmInModel(ctx, status.full.Applications[application].Charm)
	if err != nil {
		return "", err
	}
	if !declared.isSidecar() {
		return "its charm is of the older kind, which writes its own pod spec", nil
	}
	stores, err := m.Stores(ctx, application)
	if err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(stores)) {
		pool, err := m.StoragePool(ctx, stores[name].Pool)
		if err != nil && !IsNotFound(err) {
			return "", err
		}
		// Juju makes an emptyDir of these.
		if stores[name].Count > 0 && (pool.Provider == "rootfs" || pool.Provider == "tmpfs") {
			return fmt.Sprintf("restarting a pod would erase its storage %q, which is from the pool %q", name, pool.Name), nil
		}
	}
	return "", nil
}

// UpdatePods has Juju restart an application's pods with its present constraints, unless WhyPodsStay gives a reason. Juju
// rewrites a StatefulSet only when the application's own record is written, and constraints are stored apart from that.
// Setting the scale that the application already has is such a write.
func (m *Model) UpdatePods(ctx context.Context, application string) error {
	status, err := m.status.Fresh(ctx)
	if err == nil {
		status, err = m.completeStatus(ctx, status, func(name string) bool { return name == application })
	}
	if err != nil {
		return err
	}
	scale := status.full.Applications[application].Scale
	if scale == 0 {
		return nil
	}
	if reason, err := m.WhyPodsStay(ctx, application); err != nil || reason != "" {
		return err
	}
	permit, err := m.gate(ctx, unitsTarget(nil), Removal{})
	if err != nil {
		return err
	}
	return permit.scaleApplication(ctx, application, scale)
}
