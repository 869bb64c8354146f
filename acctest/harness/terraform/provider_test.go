package terraform

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

// TestMain lets the test binary serve as a provider with faults, to show that
// each check of this package can fail.
func TestMain(m *testing.M) {
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		os.Exit(m.Run())
	}
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider {
		return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"juju_toy": toy()}}
	}})
}

// toy misbehaves as its "fault" says, and stores text in lower case.
func toy() *schema.Resource {
	optional := func() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Optional: true} }
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	return &schema.Resource{
		CreateContext: writeToy, ReadContext: nothing, UpdateContext: writeToy, DeleteContext: nothing,
		Schema: map[string]*schema.Schema{
			"fault":  optional(),
			"text":   optional(),
			"key":    {Type: schema.TypeString, Optional: true, ForceNew: true},
			"writes": {Type: schema.TypeInt, Computed: true},
			"tags":   {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"side": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{
				// Without an unknown in it, the SDK stores a set just as it was planned.
				Schema: map[string]*schema.Schema{"name": optional(), "unset": optional(), "found": {Type: schema.TypeString, Computed: true}},
			}},
		},
	}
}

func writeToy(ctx context.Context, d *schema.ResourceData, _ any) (diags diag.Diagnostics) {
	d.SetId("toy")
	switch d.Get("fault") {
	case "panic":
		panic("as asked")
	case "hang":
		err := os.WriteFile("hanging", nil, 0o644)
		<-ctx.Done()
		return diag.Errorf("interrupted: %v", err)
	case "error":
		return diag.Diagnostics{{Summary: "Cannot make toy", Detail: strings.Repeat("a long reason ", 20) + "ends here"}}
	case "warning":
		diags = diag.Diagnostics{{Severity: diag.Warning, Summary: "Odd toy", Detail: "It wobbles."}}
	}
	var sides []any
	for _, side := range d.Get("side").(*schema.Set).List() {
		sides = append(sides, map[string]any{"name": strings.ToLower(side.(map[string]any)["name"].(string)), "unset": "", "found": "x"})
	}
	for key, value := range map[string]any{
		"text": strings.ToLower(d.Get("text").(string)), "writes": d.Get("writes").(int) + 1, "tags": d.Get("tags"), "side": sides,
	} {
		diags = append(diags, diag.FromErr(d.Set(key, value))...)
	}
	return diags
}
