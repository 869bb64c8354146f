package canon

import (
	"errors"
	"strings"

	"github.com/juju/juju/core/crossmodel"
)

// OfferURL names an offer: "[controller:][owner/]model.name".
type OfferURL struct {
	Controller, Owner, Model, Name string
}

// ParseOfferURL parses an offer's URL. The controller and the owner are "" if they were omitted.
func ParseOfferURL(text string) (OfferURL, error) {
	parsed, err := crossmodel.ParseOfferURL(strings.TrimSpace(text))
	if err == nil && parsed.HasEndpoint() {
		err = errors.New("it cannot name an endpoint")
	}
	if err != nil {
		return OfferURL{}, invalid("offer URL", text, err, "admin/prod.db")
	}
	url := OfferURL{Controller: parsed.Source, Model: parsed.ModelName, Name: parsed.ApplicationName}
	return url.WithOwner(parsed.User), nil
}

// String returns the URL without its controller.
func (u OfferURL) String() string {
	if u == (OfferURL{}) {
		return ""
	}
	local := crossmodel.OfferURL{User: u.Owner, ModelName: u.Model, ApplicationName: u.Name}
	return local.String()
}

// WithOwner returns the URL with user as its owner if it names none.
func (u OfferURL) WithOwner(user string) OfferURL {
	if u.Owner == "" {
		u.Owner = strings.TrimSuffix(user, "@local") // Juju prints local users without their domain.
	}
	return u
}
