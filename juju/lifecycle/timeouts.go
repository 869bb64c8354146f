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
		Type:        schema.TypeList,
		Optional:    true,
		MaxItems:    1,
		Description: "Timeouts for every resource and data source, such as `90s` or `1h`. Its own `timeouts` block wins.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"create": timeout("a creation", defaultWriteTimeout),
			"read":   timeout("a refresh, an import, a plan or a data source", defaultReadTimeout),
			"update": timeout("an update", defaultWriteTimeout),
			"delete": timeout("a deletion", defaultWriteTimeout),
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
		return fmt.Errorf(`%q is not a time above zero, such as "90s" or "15m"`, written)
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
