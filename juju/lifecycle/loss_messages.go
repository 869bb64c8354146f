package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func (op *Operation) describeLoss(stored shim.Value, loss client.Loss) string {
	var parts []string
	if !loss.IsEmpty() {
		parts = append(parts, "Removing the "+op.resource.Kind+" also removes:", loss.String())
	}
	if len(loss.Spared) > 0 {
		parts = append(parts, DescribeSpared(loss.Spared))
	}
	if len(loss.Names[client.LostStorage]) > 0 && stored.Has("keep_storage") && stored.At("keep_storage").AsBool() {
		parts = append(parts, keptStorage)
	}
	if len(loss.Names[client.LostConsumers]) > 0 && op.resource.InModel {
		parts = append(parts, "Juju does not remove an offer while another model consumes it. The apply will fail at the offer, "+
			"unless this plan also destroys or replaces each consumer's integration, or the "+
			"juju_offer has allow_force_destroy set.")
	}
	return strings.Join(parts, "\n\n")
}

func describeUnknownLoss(err error) string {
	return fmt.Sprintf("The provider cannot list what else Juju will remove with it, because asking the controller failed: %v.", err)
}

const keptStorage = "Because keep_storage is set, the storage is detached instead of destroyed. " +
	"Storage that cannot outlive its machine is still destroyed with the machine."

// DescribeSpared explains why a machine stays although its resource is destroyed.
func DescribeSpared(units []string) string {
	return fmt.Sprintf("The machine is removed from the Terraform state but stays in Juju, because these units stay on it: %s. "+
		"Juju removes it along with its last unit. To remove a unit that has storage, change or destroy its juju_application, or "+
		"apply force_destroy or allow_data_loss to the juju_machine before destroying it.", strings.Join(units, ", "))
}

func describeRecreated(loss client.Loss) string {
	for _, kind := range []client.LossKind{client.LostApplications, client.LostRelations, client.LostOffers, client.LostGrants} {
		if len(loss.Names[kind]) > 0 {
			return "\n\nTerraform creates again, in the same apply, any of these whose resource refers to this one and uses the " +
				"same provider block."
		}
	}
	return ""
}

// storageAtRisk says why a replacement is refused although the controller did not answer, or returns "". An application's
// state tells whether it has storage. A model or a machine is assumed to have some.
func (op *Operation) storageAtRisk(stored shim.Value, err error) string {
	if !stored.Has("allow_data_loss") {
		return ""
	}
	if !stored.Has("storage") {
		return fmt.Sprintf("It may hold storage that would be lost. The provider could not check, because asking the controller "+
			"failed: %v.", err)
	}
	var stores []string
	for _, store := range stored.At("storage").List() {
		stores = append(stores, store.At("label").AsString())
	}
	if len(stores) == 0 {
		return ""
	}
	return "It holds storage that would be lost: " + strings.Join(stores, ", ") + "."
}

const untaintAdvice = "If the resource is tainted but works, run `terraform untaint` to keep it."

func (op *Operation) refuseReplacement(ctx context.Context, stored shim.Value, problem string, causes []string) {
	cause := "The plan replaces it because the resource is tainted, is named by -replace or replace_triggered_by, or has a new " +
		"address and no `moved` block."
	if causes = slices.DeleteFunc(slices.Clone(causes), func(path string) bool { return path == "id" }); len(causes) > 0 {
		cause = "The plan replaces it because of a change to " + displayPath(strings.Join(causes, ", ")) + "."
	}
	op.AddError("", "Refusing to replace "+op.subjectOf(stored),
		problem+"\n\n"+cause+"\n\n"+untaintAdvice+" "+op.howToAllow(ctx, stored))
}

func (op *Operation) howToAllow(ctx context.Context, stored shim.Value) string {
	target, entry := op.resource.Target(stored), op.identityOf(ctx, stored).Name+"/"
	entry += cmp.Or(target.Application, target.Machine, "*")
	onResource := ""
	if stored.Has("allow_data_loss") {
		onResource = "set `allow_data_loss = true` on the resource, "
	}
	return fmt.Sprintf("If the data may be destroyed, %sadd %q to allow_data_loss in the provider block, or set the environment "+
		"variable %s=%s for one run.",
		onResource, entry, allowDataLossVariable, entry)
}
