package scaffold

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/manifest"
)

// isCounterexample reports whether a file's path says that it shows what an operator refuses.
func isCounterexample(file string) bool {
	words := strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"invalid", "bad", "broken", "wrong", "negative"}, word)
	})
}

// isSetting reports whether an object is of a built-in kind that a sample may need beside it.
func isSetting(d install.Document) bool {
	return d.Object != nil && d.Group == "" && slices.Contains([]string{"Secret", "ConfigMap", "ServiceAccount"}, d.Kind)
}

// oneOfEachKind picks a sample of each kind, with the samples and settings that it names. It takes the one that kubebuilder
// scaffolded, or else the smallest, since that asks least of the cluster.
func oneOfEachKind(samples, settings []install.Document) (picked []install.Document) {
	all := slices.Concat(settings, samples)
	choices := lists.Map(samples, func(d install.Document) choice { return choose(d, all) })
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.size, b.size)) })
	for _, c := range choices {
		if slices.ContainsFunc(picked, func(d install.Document) bool { return sameKind(d, c.objects[0]) }) {
			continue
		}
		for _, d := range slices.Backward(c.objects) { // what is named goes in first
			if !among(picked, d) {
				picked = append(picked, d)
			}
		}
	}
	return picked
}

// A choice is a sample, and after it all that it needs.
type choice struct {
	objects    []install.Document
	rank, size int
}

func choose(sample install.Document, all []install.Document) choice {
	c := choice{objects: []install.Document{sample}, rank: 1}
	if strings.HasSuffix(sample.File, "_"+path.Base(sample.APIVersion)+"_"+strings.ToLower(sample.Kind)+".yaml") {
		c.rank = 0
	}
	// Of two objects with one name, that of the same file is meant.
	near := slices.Concat(
		lists.Filter(all, func(d install.Document) bool { return d.File == sample.File }),
		lists.Filter(all, func(d install.Document) bool { return filepath.Dir(d.File) == filepath.Dir(sample.File) }),
	)
	for i := 0; i < len(c.objects); i++ {
		from := c.objects[i]
		named := map[string]bool{}
		for _, value := range manifest.Leaves(from.Object.Object["spec"]) {
			text, _ := value.(string)
			named[text] = text != ""
			c.size++
		}
		for _, d := range near {
			if named[d.Name] && !sameKind(d, from) && !among(c.objects, d) {
				c.objects = append(c.objects, d)
			}
		}
	}
	return c
}

func sameKind(a, b install.Document) bool { return a.Group == b.Group && a.Kind == b.Kind }

// among reports whether one of the objects has the kind and the name of d.
func among(objects []install.Document, d install.Document) bool {
	return slices.ContainsFunc(objects, func(other install.Document) bool { return sameKind(d, other) && d.Name == other.Name })
}
