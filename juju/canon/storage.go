package canon

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/juju/juju/storage"
)

var errSizeTooLarge = errors.New("the size is too large")

// StorageDirective says where a store's volumes come from, how large they are and how many.
// A zero field was not written, and Juju chooses it.
type StorageDirective struct {
	Pool           string
	SizeMiB, Count uint64
}

// ParseStorage parses a pool, a count and a size, each optional and in any order.
func ParseStorage(text string) (StorageDirective, error) {
	fields := members(text)
	if len(fields) == 0 {
		return StorageDirective{}, nil
	}
	directive, err := parseStorageFields(fields)
	if err != nil {
		return StorageDirective{}, invalid("storage directive", text, err, "ebs,1,20G")
	}
	return directive, nil
}

func parseStorageFields(fields []string) (StorageDirective, error) {
	parsed, err := storage.ParseDirectives(strings.Join(fields, ","))
	if err != nil {
		return StorageDirective{}, err
	}
	if overflows(parsed.Size) {
		return StorageDirective{}, errSizeTooLarge
	}
	directive := StorageDirective{Pool: parsed.Pool}
	if parsed.Size != nil {
		directive.SizeMiB = *parsed.Size
	}
	if parsed.Count != nil {
		directive.Count = *parsed.Count
	}
	if directive == (StorageDirective{}) {
		return directive, errors.New("the size must be greater than zero")
	}
	return directive, nil
}

// String returns the written fields in Juju's order: pool, count, size.
func (d StorageDirective) String() string {
	var fields []string
	if d.Pool != "" {
		fields = append(fields, d.Pool)
	}
	if d.Count != 0 {
		fields = append(fields, strconv.FormatUint(d.Count, 10))
	}
	if d.SizeMiB != 0 {
		fields = append(fields, Size(d.SizeMiB))
	}
	return strings.Join(fields, ",")
}

// StorageEqual reports whether two directives write the same fields with the same values.
func StorageEqual(a, b string) bool {
	return equalBy(ParseStorage, a, b)
}

// StorageSatisfied reports whether actual agrees with each field that is set in wanted: "20G" accepts any pool and count.
func StorageSatisfied(wanted string, actual StorageDirective) bool {
	want, err := ParseStorage(wanted)
	return err == nil &&
		(want.Pool == "" || want.Pool == actual.Pool) &&
		(want.SizeMiB == 0 || want.SizeMiB == actual.SizeMiB) &&
		(want.Count == 0 || want.Count == actual.Count)
}

// Size spells a size in the largest unit that holds it exactly, such as "2G" or "1536M".
func Size(mib uint64) string {
	units := "MGTP"
	for mib != 0 && mib%1024 == 0 && len(units) > 1 {
		mib, units = mib/1024, units[1:]
	}
	return strconv.FormatUint(mib, 10) + units[:1]
}

// overflows reports whether a size is beyond the signed integers in which the controller keeps it.
// Juju's parsers do not check.
func overflows(mib *uint64) bool {
	return mib != nil && *mib > math.MaxInt64
}
