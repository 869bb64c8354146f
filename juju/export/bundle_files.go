package export

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/juju/charm/v12"
	"github.com/juju/juju/core/devices"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/localfile"
)

const (
	// fileLimit is for a bundle, an overlay or a file that one includes.
	fileLimit = localfile.Small
	// totalLimit is for all of them together, and for the values that they amount to. An anchor can repeat a large one.
	totalLimit localfile.Limit = 64
)

// bundleFile is a bundle or an overlay, as Juju's merger takes it.
type bundleFile struct {
	path, dir string
	parts     []*charm.BundleDataPart
	// bytesRead is shared by all the files.
	bytesRead *uint64
}

func (f *bundleFile) Parts() []*charm.BundleDataPart { return f.parts }
func (f *bundleFile) BasePath() string               { return f.dir }

// ResolveInclude serves include-file, which is for text.
func (f *bundleFile) ResolveInclude(path string) ([]byte, error) {
	text, err := f.readText(f.resolve(path))
	return []byte(text), err
}

func (f *bundleFile) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.dir, path)
}

func (f *bundleFile) read(path string) ([]byte, error) {
	content, err := fileLimit.Read(path)
	if err != nil {
		return nil, err
	}
	*f.bytesRead += uint64(len(content))
	if err := totalLimit.Check(*f.bytesRead); err != nil {
		return nil, fmt.Errorf("the bundle with all that it includes: %w", err)
	}
	return content, nil
}

func (f *bundleFile) readText(path string) (string, error) {
	content, err := f.read(path)
	text := canon.FileText(content)
	if err == nil && !utf8.ValidString(text) {
		err = fmt.Errorf("%s is not text in UTF-8 or UTF-16", path)
	}
	return text, err
}

// mergeBundle returns a bundle with its overlays applied and its includes read, once Juju's verifier has passed it.
func mergeBundle(paths []string, left *notes) (merged *charm.BundleData, files []*bundleFile, err error) {
	subject := paths[0]
	defer func() {
		if failure := recover(); failure != nil { // Juju's merger and verifier take some empty entries for granted
			err = errors.New("a part of it is empty or malformed, and Juju's bundle parser cannot say which")
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", subject, err)
		}
	}()
	bytesRead := new(uint64)
	var sources []charm.BundleDataSource
	for _, subject = range paths {
		file, err := parseBundleFile(subject, bytesRead, left)
		if err != nil {
			return nil, nil, err
		}
		if len(files) == 0 && len(file.parts) == 0 {
			return nil, nil, errors.New("the bundle is empty")
		}
		files, sources = append(files, file), append(sources, file)
	}
	subject = describeFiles(paths)
	if merged, err = charm.ReadAndMergeBundleData(sources...); err != nil {
		return nil, nil, allFaults(err)
	}
	return merged, files, allFaults(merged.VerifyLocal(files[0].dir, parses(canon.Constraints), parses(canon.ParseStorage),
		parses(devices.ParseConstraints)))
}

func describeFiles(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return paths[0] + " with " + strings.Join(paths[1:], ", ")
}

func parses[T any](parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

// allFaults spells out what Juju's verifier sums up as "and 3 more errors".
func allFaults(err error) error {
	verification, several := errors.AsType[*charm.VerificationError](err)
	if !several {
		return err
	}
	var faults []string
	for _, fault := range verification.Errors {
		faults = append(faults, fault.Error())
	}
	slices.Sort(faults)
	return errors.New(strings.Join(faults, "\n  "))
}

func parseBundleFile(path string, bytesRead *uint64, left *notes) (*bundleFile, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "bundle.yaml")
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	file := &bundleFile{path: path, dir: dir, bytesRead: bytesRead}
	text, err := file.readText(path)
	if err != nil {
		return nil, err
	}
	source, err := charm.StreamBundleDataSource(strings.NewReader(text), dir)
	if err != nil {
		return nil, errors.New(strings.TrimSuffix(withoutValues(err.Error(), text), " not valid"))
	}
	noteLostText(path, text, left)
	for _, part := range source.Parts() {
		if err := file.checkDecoding(part.UnmarshallError, text, left); err != nil {
			return nil, err
		}
		if part.Data == nil { // a document with nothing but comments
			continue
		}
		if err := file.resolveBinaryFiles(part.Data); err != nil {
			return nil, err
		}
		file.parts = append(file.parts, part)
	}
	return file, nil
}

var (
	unknownField = regexp.MustCompile(`^(line \d+): field (\S+) not found in (.*)`)
	repeatedKey  = regexp.MustCompile(`^(line \d+): (?:key|field) (.*) already set in `)
)

// descriptiveKeys are those that bundles have for Charmhub's page or for their anchors. They say nothing of what is deployed.
var descriptiveKeys = []string{"name", "docs", "issues", "source", "website", "variables"}

// checkDecoding refuses a value of the wrong type, which Juju's parser would replace with an empty one.
// Like Juju, it lets unknown keys pass, since bundles keep their anchors under keys of their own.
func (f *bundleFile) checkDecoding(fault error, text string, left *notes) error {
	if fault == nil {
		return nil
	}
	var refused, ignored []string
	seen := map[string]bool{}
	for _, line := range strings.Split(withoutValues(fault.Error(), text), "\n")[1:] {
		line = strings.TrimSpace(line)
		unknown := unknownField.FindStringSubmatch(line)
		if unknown == nil {
			if !repeatedKey.MatchString(line) { // the parser says that of each key that overrides one from an anchor
				refused = append(refused, line)
			}
			continue
		}
		switch place, key, topLevel := unknown[1], unknown[2], strings.HasSuffix(unknown[3], "undleData"); {
		case topLevel && key == "services":
			refused = append(refused, place+`: Juju no longer takes "services"; call it "applications"`)
		case topLevel && slices.Contains(descriptiveKeys, key), seen[key]:
		default:
			ignored, seen[key] = append(ignored, fmt.Sprintf("%q (%s)", key, place)), true
		}
	}
	if len(refused) > 0 {
		return errors.New(strings.Join(refused, "\n  "))
	}
	if len(ignored) > 0 {
		left.add(f.path, "Juju does not know these keys, and ignores them: %s", strings.Join(ignored, ", "))
	}
	return nil
}

// resolveBinaryFiles reads each include-base64 byte for byte. Juju's merger would ask ResolveInclude,
// which cannot tell it from text.
func (f *bundleFile) resolveBinaryFiles(data *charm.BundleData) error {
	var faults []error
	resolve := func(value string) string {
		path, included := strings.CutPrefix(value, "include-base64://")
		if !included {
			return value
		}
		content, err := f.read(f.resolve(path))
		faults = append(faults, err)
		return base64.StdEncoding.EncodeToString(content)
	}
	resolveAll := func(annotations map[string]string) {
		for key, value := range annotations {
			annotations[key] = resolve(value)
		}
	}
	for _, app := range data.Applications {
		if app == nil {
			continue
		}
		resolveAll(app.Annotations)
		for key, value := range app.Options {
			if text, isText := value.(string); isText {
				app.Options[key] = resolve(text)
			}
		}
	}
	for _, machine := range data.Machines {
		if machine != nil {
			resolveAll(machine.Annotations)
		}
	}
	return cmp.Or(faults...)
}
