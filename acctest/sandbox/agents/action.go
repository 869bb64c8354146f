package agents

import (
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/juju/errors"
	"github.com/juju/juju/core/actions"
	"github.com/juju/juju/core/network"
	"github.com/juju/juju/state"
	"github.com/juju/names/v5"
)

const returnCode = "return-code"

var commandSeparator = regexp.MustCompile(`;|&&|\n`)

func (m *model) stepAction(id string) error {
	action, err := m.info.Action(id)
	if err != nil {
		return err
	}
	switch action.Status() {
	case state.ActionPending:
		return m.begin(action)
	case state.ActionRunning:
		_, err = action.Finish(m.perform(action))
	case state.ActionAborting:
		_, err = action.Finish(state.ActionResults{Status: state.ActionAborted, Message: "action aborted"})
	}
	return err
}

func (m *model) begin(action state.Action) error {
	receiver, self := action.Receiver(), task{actionKind, action.Id()}
	if !names.IsValidUnit(receiver) {
		if !m.machineReady(receiver, self) {
			return nil
		}
	} else if m.started(receiver) == nil {
		m.await(task{unitKind, receiver}, self)
		return nil
	}
	if _, err := action.Begin(); err != nil {
		return err
	}
	m.agents.mu.Lock()
	defer m.agents.mu.Unlock()
	m.settings.runs[run{receiver, action.Name()}]++
	m.settings.runs[run{applicationOf(receiver), action.Name()}]++
	return nil
}

// perform echoes an action's parameters as its results, and fails if one named fail is set.
func (m *model) perform(action state.Action) state.ActionResults {
	parameters := action.Parameters()
	if actions.IsJujuExecAction(action.Name()) {
		return m.exec(action.Receiver(), fmt.Sprint(parameters["command"]))
	}
	results := map[string]any{returnCode: 0}
	maps.Copy(results, parameters)
	switch reason := parameters["fail"]; reason {
	case nil, false, "":
		return state.ActionResults{Status: state.ActionCompleted, Results: results}
	case true:
		return state.ActionResults{Status: state.ActionFailed, Results: results, Message: "the action was asked to fail"}
	default:
		return state.ActionResults{Status: state.ActionFailed, Results: results, Message: fmt.Sprint(reason)}
	}
}

// exec runs a script up to its first failure. As in Juju, the action completes whatever the script returns.
func (m *model) exec(receiver, script string) state.ActionResults {
	results := map[string]any{returnCode: 0}
	for _, command := range commandSeparator.Split(script, -1) {
		words := strings.Fields(command)
		for i, word := range words {
			words[i] = strings.Trim(word, `'"`)
		}
		if len(words) == 0 {
			continue
		}
		if !names.IsValidUnit(receiver) || words[0] != "open-port" && words[0] != "close-port" {
			results = map[string]any{returnCode: 127, "stderr": words[0] + ": command not found\n"}
			break
		}
		if err := m.changePort(receiver, words[0] == "open-port", words[1:]); err != nil {
			results = map[string]any{returnCode: 1, "stderr": fmt.Sprintf("ERROR %v\n", err)}
			break
		}
	}
	return state.ActionResults{Status: state.ActionCompleted, Results: results}
}

func (m *model) changePort(unitName string, open bool, args []string) error {
	if len(args) != 1 {
		return errors.New("expected one port or range")
	}
	portRange, err := network.ParsePortRange(strings.ToLower(args[0]))
	if err != nil {
		return err
	}
	u, err := m.st.Unit(unitName)
	if err != nil {
		return err
	}
	ports, err := u.OpenedPortRanges()
	if err != nil {
		return err
	}
	const allEndpoints = ""
	if open {
		ports.Open(allEndpoints, portRange)
	} else {
		ports.Close(allEndpoints, portRange)
	}
	return m.st.ApplyOperation(ports.Changes())
}
