package agents

import (
	"fmt"
	"strings"

	"github.com/juju/errors"
	"github.com/juju/juju/core/network"
	"github.com/juju/juju/state"
	"github.com/juju/names/v5"
)

const (
	errNoCommand = errors.ConstError("command not found")
	allEndpoints = ""
)

// hookContext is one script's view of a unit's ports. As in Juju, each change is
// checked against the ports as they were at the start, and all are committed at the end.
type hookContext struct {
	unit       string
	kubernetes bool
	own        state.UnitPortRanges // nil on a machine, which has no hook tools
	neighbours map[string]state.UnitPortRanges
	pending    map[network.PortRange]bool // true to open, false to close
	stdout     strings.Builder
}

// exec runs a script of open-port, close-port and opened-ports, joined by "&&", ";" or
// new lines. As in Juju, the action completes and commits whatever the script returns.
func (m *model) exec(receiver, script string) state.ActionResults {
	hook, err := m.newHookContext(receiver)
	if err != nil {
		return state.ActionResults{Status: state.ActionFailed, Message: err.Error()}
	}
	code, stderr := hook.runScript(script)
	outcome := state.ActionResults{Status: state.ActionCompleted}
	for ports, open := range hook.pending {
		if open {
			hook.own.Open(allEndpoints, ports)
		} else {
			hook.own.Close(allEndpoints, ports)
		}
	}
	if len(hook.pending) > 0 {
		if err := m.st.ApplyOperation(hook.own.Changes()); err != nil {
			outcome.Status, outcome.Message, stderr = state.ActionFailed, "committing requested changes failed", stderr+err.Error()
		}
	}
	outcome.Results = map[string]any{returnCode: code}
	for name, text := range map[string]string{"stdout": hook.stdout.String(), "stderr": stderr} {
		if text != "" {
			outcome.Results[name] = text
		}
	}
	return outcome
}

func (m *model) newHookContext(receiver string) (*hookContext, error) {
	hook := &hookContext{unit: receiver, kubernetes: m.isKubernetes(), pending: map[network.PortRange]bool{}}
	if !names.IsValidUnit(receiver) {
		return hook, nil
	}
	u, err := m.st.Unit(receiver)
	if err != nil {
		return nil, err
	}
	if hook.own, err = u.OpenedPortRanges(); err != nil || hook.kubernetes {
		return hook, err
	}
	machine, err := u.AssignedMachineId()
	if err != nil {
		return nil, err
	}
	onMachine, err := m.info.OpenedPortRangesForMachine(machine)
	if err != nil {
		return nil, err
	}
	hook.neighbours = onMachine.ByUnit()
	return hook, nil
}

func (h *hookContext) runScript(script string) (code int, stderr string) {
	for _, chain := range strings.FieldsFunc(script, func(r rune) bool { return r == ';' || r == '\n' }) {
		for command := range strings.SplitSeq(chain, "&&") {
			words := strings.Fields(command)
			if len(words) == 0 {
				continue
			}
			switch err := h.runTool(words[0], words[1:]); {
			case errors.Is(err, errNoCommand):
				code, stderr = 127, fmt.Sprintf("%s%s: %v\n", stderr, words[0], err)
			case err != nil:
				code, stderr = 1, fmt.Sprintf("%sERROR %v\n", stderr, err)
			default:
				code = 0
			}
			if code != 0 {
				break
			}
		}
	}
	return code, stderr
}

func (h *hookContext) runTool(tool string, args []string) error {
	switch {
	case h.own == nil:
		return errNoCommand
	case tool == "open-port":
		return h.changePort("open", args)
	case tool == "close-port":
		return h.changePort("close", args)
	case tool != "opened-ports":
		return errNoCommand
	case len(args) > 0:
		return errors.NotSupportedf("%q in the sandbox", args[0])
	}
	for _, portRange := range h.own.UniquePortRanges() {
		h.stdout.WriteString(portRange.String() + "\n")
	}
	return nil
}

func (h *hookContext) changePort(verb string, args []string) error {
	if len(args) != 1 {
		return errors.New("expected one port or range")
	}
	wanted, err := network.ParsePortRange(strings.ToLower(strings.Trim(args[0], `'"`)))
	if err != nil {
		return err
	}
	if h.kubernetes && wanted.FromPort != wanted.ToPort {
		return errors.New("port ranges are not supported for k8s applications, please specify a single port")
	}
	for unit, ports := range h.neighbours {
		for _, open := range ports.UniquePortRanges() {
			if wanted.ConflictsWith(open) && (unit != h.unit || wanted != open) {
				return fmt.Errorf("cannot %s %v (unit %q): port range conflicts with %v (unit %q)", verb, wanted, h.unit, open, unit)
			}
		}
	}
	h.pending[wanted] = verb == "open"
	return nil
}
