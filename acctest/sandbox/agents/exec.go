package agents

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/juju/errors"
	"github.com/juju/juju/core/network"
	"github.com/juju/juju/state"
	"github.com/juju/names/v5"
)

const (
	errNoCommand = errors.ConstError("command not found")
	allEndpoints = ""
)

var commandSeparator = regexp.MustCompile(`;|&&|\n`)

// exec runs a script of open-port, close-port and opened-ports up to its first
// failure. As in Juju, the action completes whatever the script returns.
func (m *model) exec(receiver, script string) state.ActionResults {
	results := map[string]any{returnCode: 0}
	var stdout strings.Builder
	for _, command := range commandSeparator.Split(script, -1) {
		words := strings.Fields(command)
		if len(words) == 0 {
			continue
		}
		if err := m.hookTool(receiver, words[0], words[1:], &stdout); err != nil {
			results[returnCode], results["stderr"] = 1, fmt.Sprintf("%s: %v\n", words[0], err)
			if errors.Is(err, errNoCommand) {
				results[returnCode] = 127
			}
			break
		}
	}
	if stdout.Len() > 0 {
		results["stdout"] = stdout.String()
	}
	return state.ActionResults{Status: state.ActionCompleted, Results: results}
}

func (m *model) hookTool(receiver, tool string, args []string, stdout io.Writer) error {
	if !names.IsValidUnit(receiver) || tool != "open-port" && tool != "close-port" && tool != "opened-ports" {
		return errNoCommand
	}
	u, err := m.st.Unit(receiver)
	if err != nil {
		return err
	}
	ports, err := u.OpenedPortRanges()
	if err != nil {
		return err
	}
	switch tool {
	case "open-port":
		err = changePort(ports.Open, args)
	case "close-port":
		err = changePort(ports.Close, args)
	default:
		return listPorts(ports, args, stdout)
	}
	if err != nil {
		return err
	}
	return m.st.ApplyOperation(ports.Changes())
}

func changePort(change func(endpoint string, ports network.PortRange), args []string) error {
	if len(args) != 1 {
		return errors.New("expected one port or range")
	}
	portRange, err := network.ParsePortRange(strings.ToLower(strings.Trim(args[0], `'"`)))
	if err == nil {
		change(allEndpoints, portRange)
	}
	return err
}

func listPorts(ports state.UnitPortRanges, args []string, stdout io.Writer) error {
	if len(args) > 0 {
		return errors.NotSupportedf("%q in the sandbox", args[0])
	}
	for _, portRange := range ports.UniquePortRanges() {
		if _, err := fmt.Fprintln(stdout, portRange); err != nil {
			return err
		}
	}
	return nil
}
