package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// Juju lets only a unit open its ports, so these operations run commands there.
// Ports are members of canon.PortList, which hold nothing that a shell would interpret.

// PortsByUnit lists ports or ranges by the name of a unit.
type PortsByUnit map[string][]string

func (m *Model) portsOf(application string) string {
	return "the ports of application " + application + " in model " + m.UUID
}

// ClaimPorts keeps other resources of this run from closing these ports. It then waits until all of the application's
// units exist, started or not, and returns them.
func (m *Model) ClaimPorts(ctx context.Context, application string, ports []string) (units []Unit, err error) {
	if err := m.client.recordGrants(ctx, m.portsOf(application), ports...); err != nil {
		return nil, err
	}
	err = m.awaitApplication(ctx, application, func(s *Status) (bool, string, error) {
		units = livingUnits(s.UnitsOf(application))
		return s.pendingUnits(application) == 0, "the application's units to be added", nil
	})
	return units, err
}

// OpenPorts opens ports on units. touched is false only if it is certain that nothing changed.
func (m *Model) OpenPorts(ctx context.Context, ports PortsByUnit) (touched bool, err error) {
	return m.runPortTool(ctx, "open-port", ports)
}

// ClosePorts closes ports on the units of an application that have them.
func (m *Model) ClosePorts(ctx context.Context, application string, ports []string) error {
	return m.client.revokeUnlessGranted(ctx, m.portsOf(application), ports, func(revocable []string) error {
		app, err := m.ApplicationStatus(ctx, application)
		if err != nil || app.Dying {
			return err
		}
		open := PortsByUnit{}
		for _, unit := range app.Units {
			for _, port := range revocable {
				// On Kubernetes, status does not show ports, so any unit that has started may have them open.
				mayBeOpen := m.Kubernetes() && unit.AgentStatus != "allocating"
				if mayBeOpen || slices.Contains(unit.OpenPorts, port) {
					open[unit.Name] = append(open[unit.Name], port)
				}
			}
		}
		_, err = m.runPortTool(ctx, "close-port", open)
		return err
	})
}

func (m *Model) runPortTool(ctx context.Context, tool string, ports PortsByUnit) (touched bool, err error) {
	unitsByScript := map[string][]string{}
	for unit, list := range ports {
		if len(list) > 0 {
			script := tool + " " + strings.Join(list, " && "+tool+" ")
			unitsByScript[script] = append(unitsByScript[script], unit)
		}
	}
	var tasks []Task
	for _, script := range slices.Sorted(maps.Keys(unitsByScript)) {
		queued, err := m.queueScript(ctx, script, unitsByScript[script])
		tasks = append(tasks, queued...)
		if err != nil {
			m.cancelTasks(ctx, tasks)
			return len(tasks) > 0 || IsUnanswered(err), err
		}
	}
	if len(tasks) == 0 {
		return false, nil
	}
	return true, m.awaitScripts(ctx, tool, tasks)
}

// queueScript queues a script on units. The script must be safe to run twice.
func (m *Model) queueScript(ctx context.Context, script string, units []string) (tasks []Task, err error) {
	err = m.session.Write(ctx, func(conn *transport.Conn) error {
		reply, err := call[params.EnqueuedActions](conn, "Action", "Run", params.RunParams{Commands: script, Units: units})
		for _, raw := range reply.Actions {
			switch {
			case raw.Error == nil:
				tasks = append(tasks, taskOf(raw))
			case !transport.Is(raw.Error, transport.NotFound, transport.Dying): // a unit takes its ports with it
				err = raw.Error
			}
		}
		return err
	})
	if IsDenied(err) {
		err = fmt.Errorf("%w; running commands on units needs admin access to the model", err)
	}
	return tasks, err
}

func (m *Model) awaitScripts(ctx context.Context, tool string, tasks []Task) error {
	var failed []Task
	for i, queued := range tasks {
		task, err := m.awaitTask(ctx, queued.ID)
		if err != nil {
			m.cancelTasks(ctx, tasks[i:])
			return err
		}
		if task.scriptFailure() != "" {
			failed = append(failed, task)
		}
	}
	// A fresh status also replaces the cached one, which is from before the commands ran.
	status, err := m.status.Fresh(ctx)
	if err != nil {
		return err
	}
	var faults []string
	for _, task := range failed {
		if slices.ContainsFunc(status.units[task.Application()], func(u Unit) bool { return u.Name == task.Unit && !u.Dying }) {
			faults = append(faults, fmt.Sprintf("the command %s failed on %s: %s", tool, task.Unit, task.scriptFailure()))
		}
	}
	if len(faults) > 0 {
		return errors.New(strings.Join(faults, "\n"))
	}
	return nil
}

// scriptFailure is "" for a script that succeeded. Juju calls the task completed whatever the script returns.
func (t Task) scriptFailure() string {
	stderr, _ := t.results["stderr"].(string)
	code, _ := t.results["return-code"].(float64)
	switch stderr = strings.TrimSpace(stderr); {
	case t.Status == params.ActionCompleted && code == 0:
		return ""
	case stderr != "":
		return stderr
	case t.Message != "":
		return t.Message
	}
	return fmt.Sprintf("status %s, exit code %v", t.Status, code)
}

// cancelTasks cancels commands that nobody waits for any more, so that they do not change ports later.
func (m *Model) cancelTasks(ctx context.Context, tasks []Task) {
	if len(tasks) == 0 {
		return
	}
	ctx, cancel := LastLook(ctx)
	defer cancel()
	tags := make([]string, len(tasks))
	for i, task := range tasks {
		tags[i] = taskTag(task.ID)
	}
	_ = write(ctx, m.session, "Action", "Cancel", entities(tags...)) // the caller reports the failure that led here
}
