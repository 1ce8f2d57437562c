package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
)

// An input is something that went into a cell, such as a source, with the digest that it had there.
type input struct {
	// key is equal for the same input in two runs, and name is what a message calls it.
	key, name, digest string
}

// A conflict is an input for which two parts have no digest in common.
type conflict struct {
	name    string
	parts   [2]part
	digests [2]string
}

// conflicts compares the inputs of every two parts. Within one part, an input may have several digests.
func conflicts(parts []part, inputsOf func(Cell) []input) []conflict {
	var found []conflict
	digests := make([]map[string][]string, len(parts))
	for i, p := range parts {
		inputs := lists.Filter(lists.Unique(slices.Concat(lists.Map(p.Cells, inputsOf)...)), func(in input) bool { return in.digest != "" })
		digests[i] = map[string][]string{}
		for _, same := range lists.GroupBy(inputs, func(in input) string { return in.key }) {
			in := same[0]
			digests[i][in.key] = lists.Map(same, func(in input) string { return in.digest })
			for j, earlier := range parts[:i] {
				theirs := digests[j][in.key]
				shared := slices.ContainsFunc(digests[i][in.key], func(d string) bool { return slices.Contains(theirs, d) })
				if len(theirs) > 0 && !shared {
					found = append(found, conflict{in.name, [2]part{earlier, p}, [2]string{theirs[0], in.digest}})
					break
				}
			}
		}
	}
	return found
}

func (c conflict) refusal(advice string) error {
	return fmt.Errorf("%s and %s tested different contents of %s (%s and %s): %s",
		c.parts[0], c.parts[1], Plain(c.name), Plain(c.digests[0]), Plain(c.digests[1]), advice)
}

func keyOf(words ...string) string { return strings.Join(words, "\x00") }

func isPath(name string) bool { return filepath.IsAbs(name) || strings.HasPrefix(name, ".") }

func sameSources(parts []part) error {
	if found := conflicts(parts, sourcesOf); len(found) > 0 {
		return found[0].refusal("run them on one commit")
	}
	return nil
}

// sourcesOf lists each source twice: under its name, and under a key that holds in every checkout.
func sourcesOf(c Cell) (inputs []input) {
	for i, s := range c.Sources {
		portable := s.ID
		if portable == "" && isPath(s.Name) { // an older report
			portable = fmt.Sprint(i, " ", filepath.Base(s.Name))
		}
		inputs = append(inputs, input{s.Name, s.Name, s.Digest})
		if portable != "" {
			inputs = append(inputs, input{keyOf(c.Addon, s.Role, portable), s.Name, s.Digest})
		}
	}
	return inputs
}

func sameImages(parts []part) error {
	onePlan := samePlan(parts)
	imagesOf := func(c Cell) (inputs []input) {
		for _, image := range c.Images {
			if image.Origin == "node" {
				continue // It comes with the node image, so it differs between versions.
			}
			// An upgrade can run the published image and then its override under one name.
			key := keyOf(c.Addon, image.Name, fmt.Sprint(image.Origin == "override"))
			if onePlan && image.Origin == "override" && !isPath(image.From) {
				key = keyOf(key, image.From) // The matrix may name another build for each version.
			}
			inputs = append(inputs, input{key, "the image " + image.Name, image.Digest})
		}
		return inputs
	}
	if found := conflicts(parts, imagesOf); len(found) > 0 {
		return found[0].refusal("build or pull the image once, and give every run that one")
	}
	return nil
}

// samePlan reports whether the parts are known to have been planned from the same matrix, values and flags.
func samePlan(parts []part) bool {
	first := parts[0]
	if first.Plan.Sharded() {
		return true // sameKind has compared their digests
	}
	return !slices.ContainsFunc(parts, func(p part) bool {
		return p.Required.Digest == "" || p.Required.Digest != first.Required.Digest
	})
}

// differences says how the parts differ in what does not keep them from being merged.
func differences(parts []part) (all []string) {
	for _, p := range parts {
		all = append(all, p.Differences...)
	}
	if samePlan(parts) {
		return lists.Unique(all)
	}
	found := conflicts(parts, valuesOf)
	for _, c := range found {
		all = append(all, fmt.Sprintf("the values of %s differ between %s and %s", c.name, c.parts[0], c.parts[1]))
	}
	first := parts[0]
	other := slices.IndexFunc(parts, func(p part) bool { return p.Required.Digest != first.Required.Digest })
	if len(found) == 0 && other >= 0 {
		all = append(all, fmt.Sprintf("the matrix, values or flags differ between %s and %s", first, parts[other]))
	}
	return lists.Unique(all)
}

// valuesOf lists a cell's values under its scenario, and under its add-on alone for runs with no scenario in common.
func valuesOf(c Cell) []input {
	if !c.Verdict.Judged() || c.Setting != "" {
		return nil
	}
	// An older report has no digest, and shows its values nearly whole.
	var shown bytes.Buffer
	_ = json.Compact(&shown, c.Values) // It fails only where there are none.
	digest := cmp.Or(c.ValuesDigest, shown.String(), "none")
	return []input{{c.Addon, c.Addon, digest}, {keyOf(c.Addon, c.Scenario), c.Addon, digest}}
}
