package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/client/transport"
)

// Task is one run of an action, or of a command, on one unit.
type Task struct {
	ID, Action, Unit string
	Status, Message  string

	arguments, results map[string]any
}

func taskOf(raw params.ActionResult) Task {
	task := Task{Status: raw.Status, Message: raw.Message, results: raw.Output}
	if raw.Status == params.ActionError {
		task.Message = transport.WithoutActionArguments(raw.Message)
	}
	if raw.Action != nil {
		task.ID, task.Action, task.arguments = strings.TrimPrefix(raw.Action.Tag, "action-"), raw.Action.Name, raw.Action.Parameters
		if unit, err := names.ParseUnitTag(raw.Action.Receiver); err == nil {
			task.Unit = unit.Id()
		}
	}
	return task
}

func taskError(r params.ActionResult) *params.Error { return r.Error }

// Application returns the name of the application whose unit has the task.
func (t Task) Application() string { return applicationOf(t.Unit) }

// Ended reports whether the task has ended, with or without success.
func (t Task) Ended() bool {
	return t.Status != params.ActionPending && t.Status != params.ActionRunning && t.Status != params.ActionAborting
}

// Failure explains a task that has ended badly, and is nil for any other.
func (t Task) Failure() error {
	if !t.Ended() || t.Status == params.ActionCompleted {
		return nil
	}
	return fmt.Errorf("task %s on %s ended with the status %s: %s", t.ID, t.Unit, t.Status, cmp.Or(t.Message, "it left no message"))
}

// Output returns the task's results as a JSON object.
func (t Task) Output() string {
	if len(t.results) == 0 {
		return "{}"
	}
	return jsonText(t.results)
}

// Arguments returns what the task was given, defaults included. What is not a string is in JSON.
func (t Task) Arguments() map[string]string {
	texts := make(map[string]string, len(t.arguments))
	for name, value := range t.arguments {
		text, ok := value.(string)
		if !ok {
			text = jsonText(value)
		}
		texts[name] = text
	}
	return texts
}

func jsonText(value any) string {
	text, _ := json.Marshal(value) // only what came from JSON
	return string(text)
}

// Task reads a task. Juju prunes old ones.
func (m *Model) Task(ctx context.Context, id string) (Task, error) {
	raw, err := readOne(ctx, m.session, "Action", "Actions", entities(taskTag(id)), taskError)
	return taskOf(raw), asNotFound(err, "task", id)
}

// AwaitTask waits until a task has ended, well or badly.
func (m *Model) AwaitTask(ctx context.Context, id string) (Task, error) {
	task, err := m.awaitTask(ctx, id)
	if err == nil {
		m.invalidateStatus(ctx)
	}
	return task, err
}

func (m *Model) awaitTask(ctx context.Context, id string) (task Task, err error) {
	err = transport.Poll(ctx, func() (bool, string, error) {
		if task, err = m.Task(ctx, id); err != nil {
			return false, "", err
		}
		return task.Ended(), fmt.Sprintf("task %s on %s, which is %s", id, task.Unit, task.Status), nil
	})
	return task, err
}

// invalidateStatus replaces the cached status after a task has ended. The cache notices only writes, and a task changes
// the model long after the write that queued it.
func (m *Model) invalidateStatus(ctx context.Context) {
	if _, err := m.status.Fresh(ctx); err != nil {
		m.status.Forget()
	}
}
