package shim

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// MayBeNamedByReplace reports whether Terraform was started with a -replace option for some resource of this type.
//
// The protocol does not tell. Terraform plans such an object as usual, plans its successor, and then discards the warnings
// of that second call. So the only place to warn of what the replacement removes is the first call, where only
// Terraform's command line shows that one may follow. Only Linux lets a process read its parent's in this way.
func (r *Request) MayBeNamedByReplace() bool { return slices.Contains(replacedTypes(), r.TypeName) }

var replacedTypes = sync.OnceValue(func() []string {
	commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", os.Getppid()))
	arguments := strings.ReplaceAll(string(commandLine), "\x00", " ")
	for _, variable := range []string{"TF_CLI_ARGS", "TF_CLI_ARGS_plan", "TF_CLI_ARGS_apply"} {
		arguments += " " + os.Getenv(variable)
	}
	return typesNamedByReplace(arguments)
})

var replaceOption = regexp.MustCompile(`-replace[= ]+['"]?(?:module\.[\w-]+(?:\[.*?\])?\.)*(\w+)\.`)

func typesNamedByReplace(arguments string) (types []string) {
	for _, match := range replaceOption.FindAllStringSubmatch(arguments, -1) {
		types = append(types, match[1])
	}
	return types
}
