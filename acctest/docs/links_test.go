// Package docs tests the manual's pages.
package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fencedCode = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	link       = regexp.MustCompile(`(?m)\]\(([^)\s]+)|^\[[^\]]+\]: +(\S+)`)
	heading    = regexp.MustCompile(`(?m)^#+ +(.+)$`)
	htmlAnchor = regexp.MustCompile(`<a id="([^"]+)"`)
	// notInAnchor is what GitHub drops from a heading: the target of a link, and punctuation.
	notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
)

func TestLinks_resolve(t *testing.T) {
	repository := os.DirFS("../..")
	pages := []string{"README.md", "CHANGELOG.md"}
	err := fs.WalkDir(repository, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		for _, target := range brokenLinks(t, repository, page) {
			t.Errorf("%s links to %s, which does not exist", page, target)
		}
	}
}

func TestLinks_brokenOnesAreFound(t *testing.T) {
	files := fstest.MapFS{
		"docs/a.md": {Data: []byte("# What `-for` reads\n## Twice\n## Twice\n<a id=\"nested--x\"></a>\n```\n# comment\n```\n")},
		"docs/b.md": {Data: []byte("# Top\n" +
			"[ok](a.md#what--for-reads) [ok](a.md#twice-1) [ok](a.md#nested--x) [ok](#top) [ok](../docs) [ok](https://example.com/x)\n" +
			"`[code](no.md)`\n```\n[code](no.md)\n```\n" +
			"[`file`](c.md) [anchor](a.md#top) [own](#twice) [comment](a.md#comment)\n\n[reference]: d.md\n")},
	}
	want := []string{"c.md", "a.md#top", "#twice", "a.md#comment", "d.md"}
	if got := brokenLinks(t, files, "docs/b.md"); !slices.Equal(got, want) {
		t.Errorf("the broken links are %q, want %q", got, want)
	}
}

// brokenLinks returns the targets of a page's relative links whose file or anchor does not exist.
func brokenLinks(t *testing.T, files fs.FS, page string) (broken []string) {
	for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(readProse(t, files, page), ""), -1) {
		written := match[1] + match[2]
		target, err := url.Parse(written)
		if err != nil {
			t.Fatalf("%s: %v", page, err)
		}
		if target.IsAbs() {
			continue
		}
		file := page
		if target.Path != "" {
			file = path.Join(path.Dir(page), target.Path)
		}
		_, err = fs.Stat(files, file)
		if err != nil || target.Fragment != "" && !slices.Contains(anchors(readProse(t, files, file)), target.Fragment) {
			broken = append(broken, written)
		}
	}
	return broken
}

// readProse returns a page without its code blocks, in which a comment would look like a heading.
func readProse(t *testing.T, files fs.FS, page string) string {
	text, err := fs.ReadFile(files, page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(text), "")
}

// anchors returns a page's anchors as GitHub names them, which numbers the repeats of a heading.
func anchors(prose string) (names []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, seen[name]-1)
		}
		names = append(names, name)
	}
	for _, match := range htmlAnchor.FindAllStringSubmatch(prose, -1) {
		names = append(names, match[1])
	}
	return names
}
