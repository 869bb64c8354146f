package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"time"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
)

// ProviderMeta is what the resources of one provider block share during one plan or one apply.
type ProviderMeta struct {
	// Controller is nil while the provider's settings are not known, or if there is a SettingsError.
	Controller          *client.Client
	OfferingControllers map[string]*client.Client
	SkipFailedDeletion  bool
	AllowedLoss         AllowedLoss
	// AcceptedController is the UUID of a controller that may take over state that belongs to another.
	AcceptedController string
	Planned            PlannedChanges
	// DefaultTimeouts is by the names in a timeouts block.
	DefaultTimeouts map[string]time.Duration
	// Lazy keeps the plan of a new object from asking the controller. Invalid provider settings then fail only the
	// operations that need the controller, with SettingsError.
	Lazy          bool
	SettingsError error

	// plansDestroys is true from Terraform 1.3 on, which tells a provider of each object that a plan destroys.
	plansDestroys  bool
	checkLimit     *transport.AnswerLimit
	activity       activity
	plannedObjects plannedObjects
	recreates      recreateCoordinator
	interrupted    context.Context
	// refreshed has the Operation.identity of each object that this process has read. Request.Refreshed is not the same:
	// the shim forgets an ID when a Read finds an object gone, even if a second resource has that ID too.
	refreshed Names
}

var errSettingsUnknown = errors.New("the provider block has values that are not known until apply, so the provider cannot connect " +
	"to the controller yet. Add a depends_on for the resources that those values come from, or apply them first with -target")

// whyNoController explains a nil Controller.
func (m *ProviderMeta) whyNoController() error { return cmp.Or(m.SettingsError, errSettingsUnknown) }

// NewProviderMeta returns a ProviderMeta whose operations end at Ctrl-C, which a terminal sends to providers too.
// Terraform's own request to stop is not enough: it makes none while "apply" plans, and misses operations that begin later.
func NewProviderMeta(terraformVersion string) *ProviderMeta {
	interrupted, _ := signal.NotifyContext(context.Background(), os.Interrupt) // for as long as the process runs
	var major, minor int
	_, _ = fmt.Sscanf(terraformVersion, "%d.%d", &major, &minor)
	return &ProviderMeta{
		plansDestroys: major > 1 || major == 1 && minor >= 3, checkLimit: newCheckLimit(), interrupted: interrupted,
	}
}

// OfferingController returns the client of a controller in offering_controllers, or the provider's own for "".
func (m *ProviderMeta) OfferingController(name string) (*client.Client, error) {
	if name == "" {
		return m.Controller, nil
	}
	if found, ok := m.OfferingControllers[name]; ok {
		return found, nil
	}
	return nil, UnknownNameError("the provider's offering_controllers", "controller", name,
		slices.Collect(maps.Keys(m.OfferingControllers)))
}

// OfferHost returns the entry of offering_controllers that has an offer, or "" for the provider's own controller.
// A URL's prefix counts only if it names an entry, since Juju's CLI puts one before local offers too.
func (m *ProviderMeta) OfferHost(configured string, url canon.OfferURL) string {
	if _, known := m.OfferingControllers[url.Controller]; configured == "" && known {
		return url.Controller
	}
	return configured
}

// BoolFromEnv reads an environment variable that is true or false.
func BoolFromEnv(variable string) (bool, error) {
	switch value := strings.ToLower(strings.TrimSpace(os.Getenv(variable))); value {
	case "", "no", "off":
		return false, nil
	case "yes", "on":
		return true, nil
	default:
		on, err := strconv.ParseBool(value)
		if err != nil {
			return false, fmt.Errorf("%s is %q: it must be true or false", variable, value)
		}
		return on, nil
	}
}
