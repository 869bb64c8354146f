package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"
)

// kubectlVariable names a program that is kubectl for the cluster behind the controller's Kubernetes cloud.
const kubectlVariable = "ACCTEST_KUBECTL"

// HasCluster reports whether the tests can ask a real Kubernetes cluster what it holds.
func (j *Juju) HasCluster() bool {
	return j.controller.sandbox == nil && os.Getenv(kubectlVariable) != ""
}

// clusterObject has what the tests read of a pod, a StatefulSet, a claim or a volume.
type clusterObject struct {
	Kind     string
	Metadata struct {
		Name, UID, DeletionTimestamp string
		Labels                       map[string]string
		Generation                   int
	}
	Spec struct {
		VolumeName string
		Replicas   int
		Containers []struct {
			Name      string
			Resources struct{ Limits map[string]string }
		}
	}
	Status struct{ ObservedGeneration, Replicas, UpdatedReplicas int }
}

func (o clusterObject) application() string { return o.Metadata.Labels["app.kubernetes.io/name"] }

func (o clusterObject) leaving() bool { return o.Metadata.DeletionTimestamp != "" }

// inCluster lists objects of some kinds, separated by commas, in the namespace of a model.
func (j *Juju) inCluster(model, kinds string) []clusterObject {
	j.t.Helper()
	command := exec.Command(os.Getenv(kubectlVariable), "get", kinds, "--namespace", model, "--output", "json")
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		j.t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	var list struct{ Items []clusterObject }
	j.must(json.Unmarshal(output, &list))
	return list.Items
}

// ClusterObjects names the StatefulSet, the pods and the claims that a real cluster has for an application.
func (j *Juju) ClusterObjects(model, application string) (found []string) {
	j.t.Helper()
	for _, object := range j.inCluster(model, "statefulsets,pods,persistentvolumeclaims") {
		if object.application() == application {
			found = append(found, object.Kind+" "+object.Metadata.Name)
		}
	}
	return found
}

// KnowsPods reports whether PodMemory can answer.
func (j *Juju) KnowsPods() bool { return j.controller.sandbox != nil || j.HasCluster() }

// PodMemory returns the memory limit of the workload in each of an application's pods, in MiB, with 0 for none.
func (j *Juju) PodMemory(model, application string) (limits []uint64) {
	j.t.Helper()
	if sandbox := j.controller.sandbox; sandbox != nil {
		limit, err := sandbox.PodMemory(model, application)
		j.must(err)
		return slices.Repeat([]uint64{limit}, len(j.Units(model, application)))
	}
	for _, pod := range j.inCluster(model, "pods") {
		for _, container := range pod.Spec.Containers {
			if pod.application() == application && container.Name != "charm" {
				limits = append(limits, j.mebibytes(container.Resources.Limits["memory"]))
			}
		}
	}
	return limits
}

func (j *Juju) mebibytes(quantity string) uint64 {
	j.t.Helper()
	for suffix, size := range map[string]uint64{"Mi": 1, "Gi": 1 << 10, "Ti": 1 << 20} {
		if digits, found := strings.CutSuffix(quantity, suffix); found {
			count, err := strconv.ParseUint(digits, 10, 64)
			j.must(err)
			return count * size
		}
	}
	if quantity != "" {
		j.t.Fatalf("Juju never writes a quantity such as %q", quantity)
	}
	return 0
}

// addClaims makes the claim and the volume behind each storage instance part of its identity. The storage then counts as
// gone when Kubernetes has lost either, whatever Juju says. A claim that backs no storage is listed by itself.
func (j *Juju) addClaims(m modelInventory, status *params.FullStatus) {
	j.t.Helper()
	storageOn := map[string]Object{}
	for _, volume := range status.Volumes {
		if volume.Storage != nil && volume.Info.VolumeId != "" {
			tag, err := names.ParseStorageTag(volume.Storage.StorageTag)
			j.must(err)
			storageOn[volume.Info.VolumeId] = Object{m.model.Name, StorageKind, tag.Id()}
		}
	}
	objects := slices.DeleteFunc(j.inCluster(m.model.Name, "persistentvolumeclaims,persistentvolumes"), clusterObject.leaving)
	for _, claim := range objects {
		if claim.Kind != "PersistentVolumeClaim" {
			continue
		}
		storage := storageOn[claim.Spec.VolumeName]
		details, known := m.inventory[storage]
		i := slices.IndexFunc(objects, func(o clusterObject) bool { return o.Metadata.Name == claim.Spec.VolumeName })
		if !known || i < 0 {
			m.add(ClaimKind, claim.Metadata.Name, Details{identity: claim.Metadata.UID})
			continue
		}
		details.identity += claim.Metadata.UID + objects[i].Metadata.UID
		m.inventory[storage] = details
		delete(storageOn, claim.Spec.VolumeName)
	}
	for volume, storage := range storageOn {
		if _, listed := m.inventory[storage]; listed {
			j.t.Errorf("Juju has %s on the volume %q, but Kubernetes has no such volume with a claim", storage, volume)
		}
	}
}

// underWayInCluster names what Juju's status does not show: pods that are being replaced, and volumes that are being
// reported or deleted.
func (j *Juju) underWayInCluster(model string, status *params.FullStatus) (busy []string) {
	j.t.Helper()
	for _, volume := range status.Volumes {
		// Juju never hears of the volume of a unit that was scaled away as it started.
		if !alive(volume.Life) || volume.Info.VolumeId == "" && len(volume.UnitAttachments) > 0 {
			busy = append(busy, volume.VolumeTag)
		}
	}
	for _, object := range j.inCluster(model, "statefulsets,pods") {
		rolling := object.Kind == "StatefulSet" && (object.Status.ObservedGeneration != object.Metadata.Generation ||
			object.Status.Replicas != object.Spec.Replicas || object.Status.UpdatedReplicas != object.Spec.Replicas)
		if rolling || object.leaving() {
			busy = append(busy, fmt.Sprint(object.Kind, " ", object.Metadata.Name))
		}
	}
	return busy
}
