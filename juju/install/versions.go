package install

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// DefaultVersion is the latest release of Canonical's provider whose schemas this one takes.
const DefaultVersion = "2.3.1"

// matchedVersions has the latest such release of each major version.
var matchedVersions = []string{"0.23.3", "1.5.6", DefaultVersion}

// Terraform reads "~> 1" as "~> 1.0", where go-version would allow 2.0 too.
var pessimisticMajor = regexp.MustCompile(`(~>\s*\d+)\s*(,|$)`)

// chooseVersion returns the one version that Terraform needs for a configuration, and what to tell the user of that choice.
func (c *configuration) chooseVersion() (chosen, notes string, err error) {
	var constraints version.Constraints
	var stated strings.Builder
	for _, required := range c.requirements {
		parsed, err := version.NewConstraint(pessimisticMajor.ReplaceAllString(required.constraint, "${1}.0$2"))
		if err != nil {
			return "", "", fmt.Errorf(`%s: %q is not a version constraint, such as "~> 1.5"`, required.place, required.constraint)
		}
		constraints = append(constraints, parsed...)
		fmt.Fprintf(&stated, "\n  %s: %s", required.place, required.constraint)
	}
	all := c.candidates(constraints)
	i := slices.IndexFunc(all, constraints.Check)
	if i < 0 {
		return "", "", fmt.Errorf("no version of juju/juju meets all the version constraints in %s:%s", c.dir, &stated)
	}
	chosen = all[i].String()

	switch {
	case chosen == c.pinned:
		notes = fmt.Sprintf("The lock file in %q pins %s.\n", c.dir, chosen)
	case len(constraints) == 0:
		notes = fmt.Sprintf("The configuration in %q has no constraint on the version of juju/juju, so it gets %s.\n", c.dir, chosen)
	default:
		notes = fmt.Sprintf("The configuration in %q gets %s, which meets its version constraints:%s\n", c.dir, chosen, &stated)
	}
	if c.pinned != "" && chosen != c.pinned {
		notes += fmt.Sprintf("Its lock file pins %s, which the configuration does not allow.\n", c.pinned)
	}
	if all[i].GreaterThan(version.Must(version.NewVersion(DefaultVersion))) {
		notes += fmt.Sprintf("This provider matches Canonical's up to %s, so it may lack what %s adds.\n", DefaultVersion, chosen)
	}
	if len(c.unseen) > 0 {
		notes += fmt.Sprintf("These modules have not been fetched, so their constraints, and those of the modules that they call,\n"+
			"cannot be seen. Run \"terraform get\" in %s, and then this command again:\n  %s\n", c.dir, strings.Join(c.unseen, "\n  "))
	}
	return chosen, notes, nil
}

// candidates lists versions in order of preference: the pinned one, the matched releases, those that the constraints
// name, and then their neighbours, which a range such as "> 1.0, < 1.2" needs. Within each group the latest comes first.
func (c *configuration) candidates(constraints version.Constraints) (all []*version.Version) {
	var named, neighbours []string
	for _, constraint := range constraints {
		bound, err := version.NewVersion(strings.TrimLeft(constraint.String(), "=!<>~ \t"))
		if err != nil {
			continue
		}
		major, minor, patch := bound.Segments()[0], bound.Segments()[1], bound.Segments()[2]
		named = append(named, bound.String())
		neighbours = append(neighbours, fmt.Sprintf("%d.%d.%d", major, minor, patch+1), fmt.Sprintf("%d.%d.%d", major, minor, patch-1),
			fmt.Sprintf("%d.%d.0", major, minor-1), fmt.Sprintf("%d.0.0", major-1))
	}
	for _, group := range [][]string{{c.pinned}, matchedVersions, named, neighbours} {
		var parsed []*version.Version
		for _, text := range group {
			if versionPattern.MatchString(text) {
				if candidate, err := version.NewVersion(text); err == nil {
					parsed = append(parsed, candidate)
				}
			}
		}
		slices.SortFunc(parsed, func(a, b *version.Version) int { return b.Compare(a) })
		all = append(all, parsed...)
	}
	return all
}
