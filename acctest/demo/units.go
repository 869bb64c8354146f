package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/acctest/harness/terraform"
)

func (d *demo) awaitUnits(ctx context.Context) error {
	heading("Waiting until every unit is active")
	start, active := time.Now(), 0
	_, err := admin.Await(ctx, 0, func() (awaited []string, err error) {
		active, awaited, err = d.surveyUnits()
		return awaited, err
	})
	if err == nil {
		fmt.Printf("That took %v. All %d units are active and idle.\n", time.Since(start).Round(time.Second), active)
	}
	return err
}

// surveyUnits counts the units that are active and idle, and describes the others, and those that do not exist yet.
func (d *demo) surveyUnits() (active int, awaited []string, err error) {
	for _, model := range d.made("juju_model") {
		status, err := d.juju.Status(model["uuid"])
		if err != nil {
			return 0, nil, err
		}
		for _, application := range d.made("juju_application") {
			if application["model_uuid"] != model["uuid"] {
				continue
			}
			name := application["name"]
			units, wanted := unitsOf(status, name), wantedUnits(status, application)
			if len(units) < wanted {
				awaited = append(awaited, fmt.Sprintf("%s, which has %d of %d units", name, len(units), wanted))
			}
			for _, id := range slices.Sorted(maps.Keys(units)) {
				workload, agent := units[id].WorkloadStatus, units[id].AgentStatus
				if workload.Status == "active" && agent.Status == "idle" {
					active++
				} else {
					awaited = append(awaited, fmt.Sprintf("%s, which is %s and %s (%s)", id, workload.Status, agent.Status, workload.Info))
				}
			}
		}
	}
	return active, awaited, nil
}

// wantedUnits gives a subordinate one unit for each unit of the applications that it is integrated with.
func wantedUnits(status *params.FullStatus, application terraform.Values) (wanted int) {
	principals := status.Applications[application["name"]].SubordinateTo
	if len(principals) == 0 {
		wanted, _ = strconv.Atoi(application["units"]) // The state holds a number.
	}
	for _, principal := range principals {
		wanted += len(status.Applications[principal].Units)
	}
	return wanted
}

// unitsOf also finds a subordinate's units, which status nests under their hosts.
func unitsOf(status *params.FullStatus, name string) map[string]params.UnitStatus {
	units := map[string]params.UnitStatus{}
	maps.Copy(units, status.Applications[name].Units)
	for _, principal := range status.Applications[name].SubordinateTo {
		for _, host := range status.Applications[principal].Units {
			for id, unit := range host.Subordinates {
				if strings.HasPrefix(id, name+"/") {
					units[id] = unit
				}
			}
		}
	}
	return units
}
