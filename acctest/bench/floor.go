package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"terraform-provider-juju/acctest/harness/terraform"
)

// floorVariables saves our schema in dir, and returns the variables that make the floor's provider serve it.
func floorVariables(ctx context.Context, ours *terraform.Tool, dir string) ([]string, error) {
	workspace, err := ours.Bare()
	if err != nil {
		return nil, err
	}
	delete(workspace.Env, "TF_CLI_ARGS") // it would put -no-color before the subcommand
	printed, err := workspace.Succeed(ctx, "providers", "schema", "-json")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "schema.json")
	// Like our provider, it writes no log that Terraform would only discard.
	return []string{"FLOOR_SCHEMA=" + path, "TF_LOG_SDK=OFF"}, os.WriteFile(path, []byte(printed.Raw), 0o644)
}

// runFloor times the steps that need no controller. Both plans must be empty, as ours must.
func (t *trial) runFloor(ctx context.Context) error {
	err := t.time(ctx, applyStep, "apply", "-auto-approve")
	if err == nil {
		err = t.plan(ctx)
	}
	if err == nil {
		err = t.time(ctx, destroyStep, "destroy", "-auto-approve")
	}
	if err != nil && ctx.Err() == nil {
		// A configuration may compute with a value that only a controller can give.
		return errors.Join(errLeftOut, err)
	}
	return err
}
