package admin

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	jujuerrors "github.com/juju/errors"
	"github.com/juju/juju/api"
	"github.com/juju/juju/api/client/action"
	"github.com/juju/juju/api/client/applicationoffers"
	"github.com/juju/juju/api/client/cloud"
	"github.com/juju/juju/api/client/keymanager"
	"github.com/juju/juju/api/client/modelmanager"
	secretsapi "github.com/juju/juju/api/client/secrets"
	"github.com/juju/juju/api/client/spaces"
	"github.com/juju/juju/api/client/storage"
	"github.com/juju/juju/core/crossmodel"
	"github.com/juju/juju/core/network"
	"github.com/juju/juju/core/secrets"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"
	jujussh "github.com/juju/utils/v3/ssh"
	"golang.org/x/crypto/ssh"
)

const commandTimeout = 3 * time.Minute

func findApplication(o object) (bool, error) {
	_, found := o.status.Applications[o.attributes["name"]]
	return found, nil
}

func findOffer(o object) (bool, error) {
	_, found := o.status.Offers[o.attributes["name"]]
	return found, nil
}

func findMachine(o object) (bool, error) {
	id := o.attributes["machine_id"]
	hostID, _, nested := strings.Cut(id, "/")
	host, found := o.status.Machines[hostID]
	if nested {
		_, found = host.Containers[id]
	}
	return found, nil
}

func findIntegration(o object) (bool, error) {
	id := strings.Split(o.attributes["id"], ":") // model, then each side's application and endpoint
	return len(id) == 5 && Related(o.status, id[1]+":"+id[2], id[3]+":"+id[4]), nil
}

func findUser(o object) (bool, error) {
	users, err := o.controller.Users()
	name := []string{o.attributes["name"]}
	return slices.ContainsFunc(users, func(user params.UserInfo) bool { return hasUser(name, user.Username) }), err
}

// findCloud also answers for a cloud's credentials, which Juju removes with it.
func findCloud(o object) (bool, error) {
	_, err := cloud.NewClient(o.conn).Cloud(names.NewCloudTag(o.attributes["name"]))
	if errors.Is(err, jujuerrors.NotFound) {
		return false, nil
	}
	return err == nil, err
}

func findCredential(o object) (bool, error) {
	if o.attributes["controller_credential"] == "false" {
		return false, errNothingToCheck
	}
	tags, err := cloud.NewClient(o.conn).UserCredentials(names.NewUserTag(o.user), names.NewCloudTag(o.attributes["cloud.0.name"]))
	return slices.ContainsFunc(tags, func(tag names.CloudCredentialTag) bool { return tag.Name() == o.attributes["name"] }), err
}

// findModelAccess looks for access at any level, since one revocation only lowers it by a step.
// The provider leaves the access of the model's owner and its own.
func findModelAccess(o object) (bool, error) {
	controller, err := o.controller.Connect("")
	if err != nil {
		return false, err
	}
	tag, _ := o.conn.ModelTag()
	results, err := modelmanager.NewClient(controller).ModelInfo([]names.ModelTag{tag})
	if err != nil {
		return false, err
	}
	if results[0].Error != nil {
		return false, results[0].Error
	}
	granted, kept := o.attributes.List("users"), []string{o.owner, o.user}
	return slices.ContainsFunc(results[0].Result.Users, func(user params.ModelUserInfo) bool {
		return hasUser(granted, user.UserName) && !hasUser(kept, user.UserName)
	}), nil
}

// findOfferAccess is findModelAccess for an offer, which Juju by itself lets everyone read.
func findOfferAccess(o object) (bool, error) {
	url, err := crossmodel.ParseOfferURL(o.attributes["offer_url"])
	if err != nil {
		return false, err
	}
	if url.User == "" {
		url.User = o.user
	}
	if _, err := o.controller.Model(url.User + "/" + url.ModelName); errors.Is(err, ErrNoModel) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	offers, err := applicationoffers.NewClient(o.conn).ListOffers(crossmodel.ApplicationOfferFilter{OwnerName: url.User, ModelName: url.ModelName})
	granted := slices.Concat(o.attributes.List("admin"), o.attributes.List("consume"), o.attributes.List("read"))
	hasAccess := func(user crossmodel.OfferUserDetails) bool {
		byDefault := user.UserName == "everyone@external" && user.Access == "read"
		return hasUser(granted, user.UserName) && !hasUser([]string{url.User, o.user}, user.UserName) && !byDefault
	}
	return slices.ContainsFunc(offers, func(offer *crossmodel.ApplicationOfferDetails) bool {
		return offer.OfferName == url.ApplicationName && slices.ContainsFunc(offer.Users, hasAccess)
	}), err
}

func findSecret(o object) (bool, error) {
	// Until its creation is confirmed, a secret's ID ends in an idempotency token, which is in its description.
	_, idOrToken, _ := strings.Cut(o.attributes["id"], ":")
	if idOrToken == "" {
		return false, fmt.Errorf("the ID %q names no secret", o.attributes["id"])
	}
	all, err := secretsapi.NewClient(o.conn).ListSecrets(false, secrets.Filter{})
	return slices.ContainsFunc(all, func(secret secretsapi.SecretDetails) bool {
		return secret.Metadata.URI.ID == o.attributes["secret_id"] || strings.HasSuffix(secret.Metadata.Description, idOrToken)
	}), err
}

func findSecretAccess(o object) (bool, error) {
	uri, err := secrets.ParseURI(o.attributes["secret_id"])
	if err != nil {
		return false, err
	}
	all, err := secretsapi.NewClient(o.conn).ListSecrets(false, secrets.Filter{})
	granted := func(grant secrets.AccessInfo) bool {
		return slices.Contains(o.attributes.List("applications"), strings.TrimPrefix(grant.Target, "application-"))
	}
	return slices.ContainsFunc(all, func(secret secretsapi.SecretDetails) bool {
		return secret.Metadata.URI.ID == uri.ID && slices.ContainsFunc(secret.Access, granted)
	}), err
}

func findSpace(o object) (bool, error) {
	all, err := spaces.NewAPI(o.conn).ListSpaces()
	return slices.ContainsFunc(all, func(space params.Space) bool { return space.Name == o.attributes["name"] }), err
}

// findSubnet looks for the subnet in its space. The subnet itself is the cloud's, and goes back to alpha.
func findSubnet(o object) (bool, error) {
	if o.attributes["space_name"] == network.AlphaSpaceName {
		return false, errNothingToCheck
	}
	all, err := spaces.NewAPI(o.conn).ListSpaces()
	isSubnet := func(subnet params.Subnet) bool { return subnet.CIDR == o.attributes["cidr"] }
	return slices.ContainsFunc(all, func(space params.Space) bool {
		return space.Name == o.attributes["space_name"] && slices.ContainsFunc(space.Subnets, isSubnet)
	}), err
}

// IsJuju4 reports whether the server is Juju 4 or later.
func IsJuju4(conn api.Connection) bool {
	version, _ := conn.ServerVersion()
	return version.Major >= 4
}

func findStoragePool(o object) (bool, error) {
	if IsJuju4(o.conn) {
		return false, errNothingToCheck // It cannot remove a pool.
	}
	name := o.attributes["name"]
	pools, err := storage.NewClient(o.conn).ListPools([]string{o.attributes["storage_provider"]}, []string{name})
	return slices.ContainsFunc(pools, func(pool params.StoragePool) bool { return pool.Name == name }), err
}

func findSSHKey(o object) (bool, error) {
	wanted, _, _, _, err := ssh.ParseAuthorizedKey([]byte(o.attributes["payload"]))
	if err != nil {
		return false, err
	}
	results, err := keymanager.NewClient(o.conn).ListKeys(jujussh.FullKeys, "admin")
	if err != nil {
		return false, err
	}
	if results[0].Error != nil {
		return false, results[0].Error
	}
	lines := results[0].Result
	found := slices.ContainsFunc(lines, func(line string) bool {
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		return err == nil && bytes.Equal(key.Marshal(), wanted.Marshal())
	})
	if found && len(lines) == 1 && !IsJuju4(o.conn) {
		return false, errNothingToCheck // Before 4, Juju refuses to remove a model's last key.
	}
	return found, nil
}

// findOpenPorts looks for any of the ports on any unit.
func findOpenPorts(o object) (bool, error) {
	open, err := openPorts(o)
	if err != nil {
		return false, err
	}
	for _, text := range strings.Fields(strings.ToLower(strings.ReplaceAll(o.attributes["ports"], ",", " "))) {
		ports, err := network.ParsePortRange(text)
		if err != nil {
			return false, err
		}
		if slices.Contains(open, ports.String()) {
			return true, nil
		}
	}
	return false, nil
}

func openPorts(o object) (open []string, err error) {
	units := map[string]params.UnitStatus{}
	for _, application := range o.status.Applications {
		for name, unit := range application.Units {
			units[name] = unit
			maps.Copy(units, unit.Subordinates)
		}
	}
	for name, unit := range units {
		if !strings.HasPrefix(name, o.attributes["application"]+"/") {
			continue
		}
		// On Kubernetes the status does not show a unit's ports.
		if o.status.Model.Type == "caas" {
			output, err := runOnUnit(o, name, "opened-ports")
			if err != nil {
				return nil, fmt.Errorf("asking %s for its ports: %w", name, err)
			}
			unit.OpenedPorts = strings.Fields(output)
		}
		open = append(open, unit.OpenedPorts...)
	}
	return open, nil
}

func runOnUnit(o object, unit, command string) (stdout string, err error) {
	client := action.NewClient(o.conn)
	queued, err := client.Run(action.RunParams{Units: []string{unit}, Commands: command})
	if err != nil {
		return "", err
	}
	task := queued.Actions[0]
	deadline := time.Now().Add(commandTimeout)
	for task.Error == nil && task.Status != params.ActionCompleted {
		if time.Now().After(deadline) {
			return "", fmt.Errorf("the command is still %s after %v", task.Status, commandTimeout)
		}
		time.Sleep(100 * time.Millisecond)
		results, err := client.Actions([]string{task.Action.ID})
		if err != nil {
			return "", err
		}
		task = results[0]
	}
	stdout, _ = task.Output["stdout"].(string)
	return stdout, task.Error
}
