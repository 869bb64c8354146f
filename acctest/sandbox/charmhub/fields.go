package charmhub

import (
	"encoding/json"
	"strings"
)

// selectFields keeps the parts of a document that dotted paths name. Like the
// real store, this one sends only what was asked for.
func selectFields(document any, paths []string) (json.RawMessage, error) {
	data, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	var tree any
	if err := json.Unmarshal(data, &tree); err != nil {
		return nil, err
	}
	return json.Marshal(prune(tree, paths))
}

func prune(tree any, paths []string) any {
	switch tree := tree.(type) {
	case []any:
		for i, item := range tree {
			tree[i] = prune(item, paths)
		}
	case map[string]any:
		for key, value := range tree {
			switch whole, inner := pathsUnder(key, paths); {
			case whole:
			case len(inner) > 0:
				tree[key] = prune(value, inner)
			default:
				delete(tree, key)
			}
		}
	}
	return tree
}

func pathsUnder(key string, paths []string) (whole bool, inner []string) {
	for _, path := range paths {
		if rest, ok := strings.CutPrefix(path, key+"."); ok {
			inner = append(inner, rest)
		}
		whole = whole || path == key
	}
	return whole, inner
}
