package agents

import (
	"fmt"
	"maps"

	"github.com/juju/charm/v12"
	"github.com/juju/juju/core/actions"
	"github.com/juju/juju/state"
	"github.com/juju/names/v5"
)

const returnCode = "return-code"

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

// perform returns the results that were given for an action. With none it echoes the parameters, and fails if one named fail is set.
func (m *model) perform(action state.Action) state.ActionResults {
	parameters := action.Parameters()
	if actions.IsJujuExecAction(action.Name()) {
		return m.exec(action.Receiver(), fmt.Sprint(parameters["command"]))
	}
	results := map[string]any{returnCode: 0}
	if given, ok := m.agents.ActionResults.Find(action.Name(), m.namesOf(action.Receiver())...); ok {
		maps.Copy(results, given.Results)
		if given.Fail != "" {
			return state.ActionResults{Status: state.ActionFailed, Results: results, Message: given.Fail}
		}
		return state.ActionResults{Status: state.ActionCompleted, Results: results}
	}
	for name, value := range parameters {
		results[name] = fmt.Sprint(value) // action-set takes only text
	}
	switch reason := parameters["fail"]; reason {
	case nil, false, "":
		return state.ActionResults{Status: state.ActionCompleted, Results: results}
	case true:
		return state.ActionResults{Status: state.ActionFailed, Results: results, Message: "the action was asked to fail"}
	default:
		return state.ActionResults{Status: state.ActionFailed, Results: results, Message: fmt.Sprint(reason)}
	}
}

// namesOf returns the names of a unit, of its application and of its charm.
func (m *model) namesOf(unit string) []string {
	found := []string{unit, applicationOf(unit)}
	if app := m.applications[applicationOf(unit)]; app != nil {
		if url, err := charm.ParseURL(app.charmURL); err == nil {
			found = append(found, url.Name)
		}
	}
	return found
}
