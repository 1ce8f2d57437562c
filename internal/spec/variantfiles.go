package spec

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/manifest"
)

var globSyntax = regexp.MustCompile(`[*?[\\]`)

// QuoteGlob returns the pattern that matches path and nothing else.
func QuoteGlob(path string) string { return globSyntax.ReplaceAllString(path, `\$0`) }

// addFileVariants makes a variant of each values file that variantsFrom matches.
// A variant of the same name under variants is laid over the file.
func (a *addon) addFileVariants() error {
	var errs problems
	fileOf := map[name]string{}
	for _, pattern := range a.VariantsFrom {
		paths, err := filepath.Glob(position{dir: QuoteGlob(pattern.dir)}.join(pattern.text))
		if err != nil {
			errs.add(pattern.errorf("%q is not a pattern such as ci/*-values.yaml: %w", pattern.text, err))
		} else if len(paths) == 0 {
			a.unmatched = append(a.unmatched, pattern)
		}
		for _, path := range paths {
			key := name(VariantName(path))
			switch other := fileOf[key]; other {
			case "":
				fileOf[key] = path
				a.addFileVariant(key, word{pattern.position, path})
			case path:
			default:
				errs.add(pattern.errorf("%s and %s would both be the variant %q: rename one", manifest.ShortPath(other), manifest.ShortPath(path), key))
			}
		}
	}
	return errs.err()
}

func (a *addon) addFileVariant(key name, path word) {
	v := a.Variants[key]
	if v == nil {
		v = &variant{settings: settings{position: path.position}}
	}
	v.ValuesFiles = slices.Insert(v.ValuesFiles, 0, path)
	if a.Variants == nil {
		a.Variants = map[name]*variant{}
	}
	a.Variants[key] = v
}

// VariantName turns ci/ha-values.yaml into "ha". Since "default" is the add-on itself, that file gives "default-values".
func VariantName(path string) string {
	if short := strings.TrimSuffix(nameOf(path), "-values"); short != baseVariant {
		return short
	}
	return baseVariant + "-values"
}

// checkPatterns refuses a pattern that matches nothing. Like other paths, it is checked only once the add-on is selected.
func (a *addon) checkPatterns() error {
	var errs problems
	for _, pattern := range a.unmatched {
		errs.add(pattern.errorf("no file matches %s", pattern.text))
	}
	return errs.err()
}
