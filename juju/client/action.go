package client

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// ActionSpec is what a charm declares about one action.
type ActionSpec struct {
	Parameters map[string]struct {
		Types jsonTypes `json:"type"`
	} `json:"properties"`
	Required []string `json:"required"`
	// Others is JSON Schema's rule for parameters that are not declared.
	Others json.RawMessage `json:"additionalProperties"`
}

// TakesOthers reports whether the action accepts parameters that it does not declare.
func (s ActionSpec) TakesOthers() bool { return string(s.Others) != "false" }

// jsonTypes reads JSON Schema's "type", which is one name or a list.
type jsonTypes []string

func (t *jsonTypes) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*t = jsonTypes{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// Actions returns the actions of an application's charm, by name.
func (m *Model) Actions(ctx context.Context, application string) (map[string]ActionSpec, error) {
	type reply struct {
		Actions map[string]struct{ Params ActionSpec }
		Error   *params.Error
	}
	item, err := readOne(ctx, m.session, "Action", "ApplicationsCharmsActions", entities(applicationTag(application)),
		func(r reply) *params.Error { return r.Error })
	specs := make(map[string]ActionSpec, len(item.Actions))
	for name, action := range item.Actions {
		specs[name] = action.Params
	}
	return specs, m.notFoundIfApplicationGone(ctx, err, application)
}

// AwaitReceiver waits until a unit runs the application's current charm and so can take an action, and returns its
// name. If unit is "", it waits for the leader.
func (m *Model) AwaitReceiver(ctx context.Context, application, unit string) (receiver string, err error) {
	window := newRetryWindow()
	err = m.awaitApplication(ctx, application, func(s *Status) (bool, string, error) {
		units := livingUnits(s.UnitsOf(application))
		i := slices.IndexFunc(units, func(u Unit) bool { return u.Name == unit || (unit == "" && u.Leader) })
		switch {
		case i >= 0:
			receiver = units[i].Name
			return units[i].AgentStatus != "allocating" && !units[i].refreshing, units[i].String() + " to run its charm", nil
		case s.pendingUnits(application) > 0:
			return false, "the application's units to be added", nil
		case len(units) == 0:
			return false, "the application to have a unit", window.retry(fmt.Errorf("application %q has no units", application))
		case unit == "":
			return false, "a leader among " + DescribeUnits(units), nil
		}
		return false, "", fmt.Errorf("there is no unit %s, only %s", unit, DescribeUnits(units))
	})
	return receiver, err
}

// ActionRequest asks for one run of an action.
type ActionRequest struct {
	Unit, Action string
	// Arguments holds values as encoding/json decodes them.
	Arguments map[string]any
}

// StartAction queues an action at most once, and returns its task's ID. Juju has
// no key that makes the request safe to repeat, so after a lost reply the task is
// recognised as the one with these arguments that was not there before.
func (m *Model) StartAction(ctx context.Context, request ActionRequest) (id string, err error) {
	unlock, err := m.client.locks.Lock(ctx, "action", request.Action, "on", request.Unit, "in model", m.UUID)
	if err != nil {
		return "", err
	}
	defer unlock()
	earlier, err := request.tasks(ctx, m.session)
	if err != nil {
		return "", err
	}
	queued := func(ctx context.Context) (bool, error) {
		all, err := request.tasks(ctx, m.session)
		if i := slices.IndexFunc(all, func(id string) bool { return !slices.Contains(earlier, id) }); i >= 0 {
			id = all[i]
		}
		return id != "", err
	}
	send := func(conn *transport.Conn) (err error) {
		id, err = request.enqueue(conn)
		return err
	}
	err = writeRequest{send: send, tookEffect: queued, resend: resendNever}.confirm(ctx, m.session)
	if IsUnconfirmed(err) {
		return "", fmt.Errorf("it is not known whether Juju queued the action: %w", err)
	}
	return id, err
}

func (r ActionRequest) enqueue(conn *transport.Conn) (string, error) {
	reply, err := call[params.EnqueuedActions](conn, "Action", "EnqueueOperation", params.Actions{Actions: []params.Action{{
		Receiver: unitTag(r.Unit), Name: r.Action, Parameters: r.Arguments,
	}}})
	switch {
	case err != nil:
		return "", err
	case len(reply.Actions) != 1:
		return "", fmt.Errorf("the controller queued %d tasks, not one", len(reply.Actions))
	case reply.Actions[0].Error != nil:
		refusal := reply.Actions[0].Error
		return "", &params.Error{Code: refusal.Code, Message: transport.WithoutActionArguments(refusal.Message)}
	}
	return taskOf(reply.Actions[0]).ID, nil
}

// tasks lists the IDs of the tasks that this request could have made.
func (r ActionRequest) tasks(ctx context.Context, s *transport.Session) (ids []string, err error) {
	reply, err := read[params.OperationResults](ctx, s, "Action", "ListOperations", params.OperationQueryArgs{
		Units: []string{r.Unit}, ActionNames: []string{r.Action}, Limit: new(math.MaxInt32),
	})
	for _, operation := range reply.Results {
		for _, raw := range operation.Actions {
			if task := taskOf(raw); task.ID != "" && r.describes(task) {
				ids = append(ids, task.ID)
			}
		}
	}
	return ids, err
}

// describes reports whether the task has the request's arguments. Juju adds defaults, also inside objects, so extra
// arguments are ignored and objects are not compared.
func (r ActionRequest) describes(task Task) bool {
	for name, value := range r.Arguments {
		if _, nested := value.(map[string]any); !nested && !reflect.DeepEqual(value, task.arguments[name]) {
			return false
		}
	}
	return true
}
