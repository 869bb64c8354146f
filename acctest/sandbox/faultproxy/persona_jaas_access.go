package faultproxy

import (
	"encoding/json"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"
)

// All of this file is read in JIMM's source, where each level of a user's access is a grant of its own. The highest is what
// JIMM lists, so the Persona gives the user that level on the controller, and lets the controller do the listing.

// grantee is a user's tag, with an offer's URL or a model's tag.
type grantee struct{ object, user string }

// levelSet has a bit for each level that was granted, the lowest level first.
type levelSet uint

// highest is -1 for the empty set.
func (s levelSet) highest() int { return bits.Len(uint(s)) - 1 }

const everyoneTag = "user-everyone@external"

func (j *jaas) resetOfferGrants(url string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	maps.DeleteFunc(j.grants, func(who grantee, _ levelSet) bool { return who.object == url })
	j.grants[grantee{url, everyoneTag}] = 1
}

// accessChange is a grant or a revocation.
type accessChange struct {
	grantee
	action, level string
	levels        []string
	// request makes the arguments of the same call to the controller.
	request func(action, level string) any
}

// Revoking a level on an offer removes that grant alone, and then fails if the user still has that much access.
func (j *jaas) modifyOfferAccess(x *exchange) (any, error) {
	var args params.ModifyOfferAccessRequest
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	asked := args.Changes[0]
	change := accessChange{
		grantee{asked.OfferURL, asked.UserTag}, string(asked.Action), string(asked.Access), []string{"read", "consume", "admin"},
		func(action, level string) any {
			asked.Action, asked.Access = params.OfferAction(action), params.OfferAccessPermission(level)
			return params.ModifyOfferAccessRequest{Changes: []params.ModifyOfferAccess{asked}}
		},
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	failure, err := j.modifyAccess(x, change, func(level levelSet) levelSet { return level })
	if failure == nil && change.action == "revoke" && j.effective(change.grantee) >= slices.Index(change.levels, change.level) {
		failure = &params.Error{Message: "unable to completely revoke given access due to other relations"}
	}
	return jaasResult(failure), err
}

// Revoking a level on a model removes that grant and the higher ones, and adds no lower one.
func (j *jaas) modifyModelAccess(x *exchange) (any, error) {
	var args params.ModifyModelAccessRequest
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	asked := args.Changes[0]
	change := accessChange{
		grantee{asked.ModelTag, asked.UserTag}, string(asked.Action), string(asked.Access), []string{"read", "write", "admin"},
		func(action, level string) any {
			asked.Action, asked.Access = params.ModelAction(action), params.UserAccessPermission(level)
			return params.ModifyModelAccessRequest{Changes: []params.ModifyModelAccess{asked}}
		},
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	failure, err := j.modifyAccess(x, change, func(level levelSet) levelSet { return ^(level - 1) })
	return jaasResult(failure), err
}

func (j *jaas) effective(who grantee) int {
	return (j.grants[who] | j.grants[grantee{who.object, everyoneTag}]).highest()
}

// modifyAccess refuses a local user, and ignores a grant of what the user already has, if only as one of everyone.
func (j *jaas) modifyAccess(x *exchange, c accessChange, revoked func(level levelSet) levelSet) (*params.Error, error) {
	if !strings.Contains(c.user, "@") {
		return &params.Error{Code: params.CodeBadRequest, Message: "unsupported local user"}, nil
	}
	rank, held := slices.Index(c.levels, c.level), j.grants[c.grantee]
	switch {
	case c.action == "revoke":
		held &^= revoked(1 << rank)
	case j.effective(c.grantee) < rank:
		held |= 1 << rank
	}
	result := jaasResult(nil)
	var err error
	switch before, after := j.grants[c.grantee].highest(), held.highest(); {
	case after > before:
		err = x.pass(c.request("grant", c.levels[after]), &result)
	case after < before:
		err = x.pass(c.request("revoke", c.levels[after+1]), &result)
	}
	if err == nil && result.Results[0].Error == nil {
		j.grants[c.grantee] = held
	}
	return result.Results[0].Error, err
}
