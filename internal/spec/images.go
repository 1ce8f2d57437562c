package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	tagPattern     = regexp.MustCompile(`(:[^:/@]+)?(@.*)?$`)
	archivePattern = regexp.MustCompile(`^\.{0,2}/|^[^:]*\.(tar|tar\.gz|tgz)$`)
)

// byImageName drops the tags and digests from the names, since a replacement serves every tag.
func byImageName(images map[string]word) map[string]word {
	named := map[string]word{}
	for _, image := range slices.Sorted(maps.Keys(images)) {
		named[tagPattern.ReplaceAllString(image, "")] = images[image]
	}
	return named
}

// resolveImages makes the paths of archives absolute. At is where the images were written.
func resolveImages(at position, images map[string]word) (map[string]string, error) {
	resolved := map[string]string{}
	var errs problems
	for _, image := range slices.Sorted(maps.Keys(images)) {
		ref := images[image]
		switch resolved[image] = ref.text; {
		case ref.text == "":
			errs.add(at.key("images").errorf("nothing is given to serve as the image %s", image))
		case archivePattern.MatchString(ref.text):
			path, err := ref.locate(ref.text)
			errs.add(err)
			resolved[image] = path
		}
	}
	return overlay(resolved, nil), errs.err()
}

// parseImages reads the NAME=REF of --image.
func parseImages(flags []word) (map[string]word, error) {
	images := map[string]word{}
	var errs problems
	for _, flag := range flags {
		image, ref, _ := strings.Cut(flag.text, "=")
		if image == "" || ref == "" {
			errs.add(flag.errorf("%q is not NAME=REF, such as example.com/mine=mine:dev", flag.text))
		}
		images[image] = word{flag.position, ref}
	}
	return images, errs.err()
}
