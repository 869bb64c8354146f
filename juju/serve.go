package juju

import (
	"cmp"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

// Serve answers Terraform until it hangs up. With reattach it waits for a Terraform that is started later.
func Serve(reattach bool) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300) // the heap is small, and nearly all of it is the garbage of requests
	}
	if level := shownLogLevel(os.Getenv); level != "" && !reattach {
		for _, variable := range []string{"TF_LOG_SDK", "TF_LOG_PROVIDER_JUJU"} {
			_ = os.Setenv(variable, cmp.Or(os.Getenv(variable), level)) // at worst, more is logged
		}
	}
	plugin.Serve(&plugin.ServeOpts{GRPCProviderFunc: NewServer, Debug: reattach, ProviderAddr: "juju/juju"})
}

// shownLogLevel returns the level below which Terraform discards a provider's log, or "" if it keeps all.
// Left alone, the SDK writes every trace line and Terraform parses it, at a fifth of the provider's work in a plan.
func shownLogLevel(getenv func(string) string) string {
	level := strings.ToUpper(cmp.Or(getenv("TF_LOG_PROVIDER"), getenv("TF_LOG"), "OFF"))
	if slices.Contains([]string{"OFF", "ERROR", "WARN", "INFO", "DEBUG"}, level) {
		return level
	}
	return ""
}
