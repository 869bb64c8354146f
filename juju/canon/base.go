package canon

import (
	"cmp"
	"errors"
	"strings"
	"unicode"

	"github.com/juju/juju/core/base"
)

// seriesBases maps each series to its base. Juju's own look-up is not used, since it depends on the host's distro-info files.
var seriesBases = map[string]string{
	"precise":  "ubuntu@12.04",
	"quantal":  "ubuntu@12.10",
	"raring":   "ubuntu@13.04",
	"saucy":    "ubuntu@13.10",
	"trusty":   "ubuntu@14.04",
	"utopic":   "ubuntu@14.10",
	"vivid":    "ubuntu@15.04",
	"wily":     "ubuntu@15.10",
	"xenial":   "ubuntu@16.04",
	"yakkety":  "ubuntu@16.10",
	"zesty":    "ubuntu@17.04",
	"artful":   "ubuntu@17.10",
	"bionic":   "ubuntu@18.04",
	"cosmic":   "ubuntu@18.10",
	"disco":    "ubuntu@19.04",
	"eoan":     "ubuntu@19.10",
	"focal":    "ubuntu@20.04",
	"groovy":   "ubuntu@20.10",
	"hirsute":  "ubuntu@21.04",
	"impish":   "ubuntu@21.10",
	"jammy":    "ubuntu@22.04",
	"kinetic":  "ubuntu@22.10",
	"lunar":    "ubuntu@23.04",
	"mantic":   "ubuntu@23.10",
	"noble":    "ubuntu@24.04",
	"oracular": "ubuntu@24.10",
	"plucky":   "ubuntu@25.04",
	"questing": "ubuntu@25.10",
	"resolute": "ubuntu@26.04",
	"centos7":  "centos@7",
	"centos9":  "centos@9",
}

// Base returns "os@version", followed by the risk unless that is stable.
func Base(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", nil
	}
	parsed, err := parseBase(text)
	if err != nil {
		return "", invalid("base", text, err, "ubuntu@22.04")
	}
	return strings.TrimSuffix(parsed.String(), "/stable"), nil
}

// BaseEqual reports whether a and b name the same base.
func BaseEqual(a, b string) bool {
	return equalBy(Base, a, b)
}

// BaseOfSeries returns the base of a series: "jammy" gives "ubuntu@22.04".
func BaseOfSeries(series string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(series))
	if name == base.Kubernetes.String() {
		return base.LegacyKubernetesBase().DisplayString(), nil
	}
	found, known := seriesBases[name]
	if !known && name != "" {
		return "", invalid("series", series, errors.New("no such release is known"), "jammy")
	}
	return found, nil
}

// DefaultBase returns the base that a model's default-base and default-series stand for, or "". Juju 2.9 has only the series.
func DefaultBase(defaultBase, defaultSeries string) string {
	ofSeries, _ := BaseOfSeries(defaultSeries) // one that names no base leaves the choice to the charm
	return cmp.Or(defaultBase, ofSeries)
}

// SeriesOfBase returns the series of a base, whatever its risk, or "" if none is known.
func SeriesOfBase(text string) string {
	canonical, err := Base(text)
	if err != nil {
		return ""
	}
	release, _, _ := strings.Cut(canonical, "/")
	for series, candidate := range seriesBases {
		if candidate == release {
			return series
		}
	}
	return ""
}

func parseBase(text string) (base.Base, error) {
	if strings.ContainsFunc(text, unicode.IsSpace) {
		return base.Base{}, errInnerSpace
	}
	system, version, _ := strings.Cut(text, "@")
	if system == "" || version == "" || strings.Contains(version, "@") {
		return base.Base{}, errors.New(`it must be an operating system and a version, joined by "@"`)
	}
	return base.ParseBase(system, version)
}
