package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/shim"
)

const (
	defaultReadTimeout  = 10 * time.Minute
	defaultWriteTimeout = 30 * time.Minute
)

// DefaultTimeoutsSchema declares the provider's default_timeouts block.
func DefaultTimeoutsSchema() *schema.Schema {
	timeout := func(what string, builtIn time.Duration) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: ValidateWith(checkTimeoutText),
			Description: fmt.Sprintf("How long %s may take. The default is `%.0fm`.", what, builtIn.Minutes()),
		}
	}
	return &schema.Schema{
		Type:     schema.TypeList,
		Optional: true,
		MaxItems: 1,
		Description: "Default timeouts for every resource and data source, as durations such as `90s` or `1h`. A resource's own " +
			"`timeouts` block overrides them.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"create": timeout("creating a resource", defaultWriteTimeout),
			"read":   timeout("refreshing, importing or planning a resource, or reading a data source,", defaultReadTimeout),
			"update": timeout("updating a resource", defaultWriteTimeout),
			"delete": timeout("deleting a resource", defaultWriteTimeout),
		}},
	}
}

// ReadDefaultTimeouts reads that block. A timeout that is left out is zero.
func ReadDefaultTimeouts(blocks shim.Value) map[string]time.Duration {
	timeouts := map[string]time.Duration{}
	for verb, written := range blocks.At("0").Entries() {
		timeouts[verb], _ = time.ParseDuration(written.AsString()) // validated
	}
	return timeouts
}

func checkTimeoutText(written string) error {
	if limit, err := time.ParseDuration(written); err != nil || limit <= 0 {
		return fmt.Errorf(`%q is not a positive duration, such as "90s" or "15m"`, written)
	}
	return nil
}

func validateTimeouts(config shim.Value) error {
	for name, timeout := range config.At("timeouts").Entries() {
		if err := checkTimeoutText(timeout.AsString()); timeout.IsSet() && err != nil {
			return AttributeError("timeouts."+name, err)
		}
	}
	return nil
}

// withTimeout returns a context that ends at the object's timeout or at Ctrl-C. It reads the
// timeouts block itself, because the SDK keeps its copy in private data, which upstream's state lacks.
func (op *Operation) withTimeout(ctx context.Context, verb string) (context.Context, context.CancelFunc) {
	builtIn := defaultWriteTimeout
	if verb == "update" && inPlaceKey.Get(op.Request) {
		verb = "create"
	}
	if !slices.Contains([]string{"create", "update", "delete"}, verb) {
		verb, builtIn = "read", defaultReadTimeout
	}
	own, _ := time.ParseDuration(op.GetString("timeouts." + verb))
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(max(own, 0), op.Meta.DefaultTimeouts[verb], builtIn))
	stop := context.AfterFunc(op.Meta.interrupted, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
