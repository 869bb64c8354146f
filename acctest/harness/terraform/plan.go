package terraform

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// ChangesPresent is the exit code of "plan -detailed-exitcode" for a plan that is not empty.
const ChangesPresent = 2

// Action is what a plan does to a resource.
type Action string

// The actions of a plan.
const (
	NoOp    Action = "nothing"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Plan is a saved plan.
type Plan struct {
	*Result
	// File can be given to apply, until the workspace plans again.
	File string
	// Actions holds each managed resource that would change, by address.
	Actions map[string]Action
	// Changes holds those resources' values before and after.
	Changes map[string]*tfjson.Change
}

// Plan runs a plan that must succeed.
func (w *Workspace) Plan(ctx context.Context, args ...string) (*Plan, error) {
	plan := &Plan{File: filepath.Join(w.root, "saved.tfplan"), Actions: map[string]Action{}, Changes: map[string]*tfjson.Change{}}
	var err error
	if plan.Result, err = w.plan(ctx, append([]string{"-out=" + plan.File}, args...)); err != nil || plan.ExitCode == 0 {
		return plan, err
	}
	shown, err := w.Succeed(ctx, "show", "-json", plan.File)
	if err != nil {
		return nil, err
	}
	var decoded tfjson.Plan
	if err := decoded.UnmarshalJSON([]byte(jsonLine(shown.Raw))); err != nil {
		return nil, fmt.Errorf("decoding the plan: %w", err)
	}
	for _, change := range decoded.ResourceChanges {
		if action := actionOf(change.Change.Actions); action != NoOp && change.Mode == tfjson.ManagedResourceMode {
			plan.Actions[change.Address], plan.Changes[change.Address] = action, change.Change
		}
	}
	return plan, nil
}

// CheckEmptyPlan runs a plan that must have no changes.
func (w *Workspace) CheckEmptyPlan(ctx context.Context, args ...string) (*Result, error) {
	result, err := w.plan(ctx, args)
	if err == nil && result.ExitCode == ChangesPresent {
		err = fmt.Errorf("the plan is not empty: %s", result)
	}
	return result, err
}

func (w *Workspace) plan(ctx context.Context, args []string) (*Result, error) {
	result, err := w.Run(ctx, append([]string{"plan", "-detailed-exitcode"}, args...)...)
	if err == nil && result.ExitCode != 0 && result.ExitCode != ChangesPresent {
		err = errors.New(result.String())
	}
	return result, err
}

// jsonLine passes over the notices that old versions print before their JSON.
func jsonLine(output string) string {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "{") {
			return line
		}
	}
	return output
}

func actionOf(actions tfjson.Actions) Action {
	switch {
	case actions.Replace():
		return Replace
	case actions.Create():
		return Create
	case actions.Update():
		return Update
	case actions.Delete():
		return Delete
	default:
		return NoOp
	}
}
