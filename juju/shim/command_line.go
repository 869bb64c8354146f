package shim

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// A few of Terraform's options decide what a plan has to say, and the protocol passes on none. On Linux a provider can
// read them from the command line of Terraform, which is its parent process. Elsewhere they stay unknown.

// terraformOptions returns Terraform's arguments, each followed by a space, or "" if they cannot be read.
var terraformOptions = sync.OnceValue(func() string {
	commandLine, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", os.Getppid()))
	if err != nil {
		return ""
	}
	return normaliseOptions(string(commandLine), environmentOptions())
})

// environmentOptions returns the options that Terraform takes from variables, which a provider sees on any system.
func environmentOptions() string {
	return os.Getenv("TF_CLI_ARGS") + " " + os.Getenv("TF_CLI_ARGS_plan") + " " + os.Getenv("TF_CLI_ARGS_apply")
}

// generatesFromState reports whether Terraform is known to generate configuration, and is too old to ask the provider for it.
func generatesFromState(version, options string) bool {
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor)
	return major == 1 && minor < 14 && strings.Contains(options, "-generate-config-out")
}

func normaliseOptions(parts ...string) string {
	options := strings.NewReplacer("\x00", " ", "'", "").Replace(strings.Join(parts, " ") + " ")
	return strings.ReplaceAll(options, "-replace ", "-replace=")
}

// SurelyRefreshes reports whether Terraform is known not to have been started with -refresh=false.
func SurelyRefreshes() bool {
	return terraformOptions() != "" && !strings.Contains(terraformOptions(), "-refresh=")
}

// NamedByReplace reports whether a -replace option is known to name the prior state's object.
//
// Terraform plans such an object as usual, then plans its successor, and discards the warnings of that second call.
// So a warning about what the replacement removes has to come from the first call, which looks like any other.
func (r *Request) NamedByReplace() bool {
	return namedByReplace()[objectID{r.TypeName, idOf(r.PriorState)}]
}

type objectID struct{ typeName, id string }

// namedByReplace asks Terraform for the state, since the option gives an address and a provider is never told one.
var namedByReplace = sync.OnceValue(func() map[objectID]bool {
	if !strings.Contains(terraformOptions(), "-replace=") {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	pull := exec.CommandContext(ctx, fmt.Sprintf("/proc/%d/exe", os.Getppid()), "state", "pull")
	pull.Env = append(os.Environ(), "TF_CLI_ARGS=", "TF_LOG=", "TF_LOG_PATH=", "CHECKPOINT_DISABLE=1")
	state, _ := pull.Output() // without it no object is known to be named, as on other systems
	return objectsNamedByReplace(terraformOptions(), state)
})

func objectsNamedByReplace(options string, stateJSON []byte) map[objectID]bool {
	var state struct {
		Resources []struct {
			Module, Mode, Type, Name string
			Instances                []struct {
				Key        any `json:"index_key"`
				Attributes struct{ ID any }
			}
		}
	}
	_ = json.Unmarshal(stateJSON, &state)
	named := map[objectID]bool{}
	for _, resource := range state.Resources {
		for _, instance := range resource.Instances {
			address := strings.TrimPrefix(resource.Module+"."+resource.Type+"."+resource.Name, ".")
			if instance.Key != nil {
				address += fmt.Sprintf("[%#v]", instance.Key)
			}
			if resource.Mode == "managed" && strings.Contains(options, "-replace="+address+" ") {
				named[objectID{resource.Type, fmt.Sprint(instance.Attributes.ID)}] = true
			}
		}
	}
	return named
}
