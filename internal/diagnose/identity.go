package diagnose

import (
	"path"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// Identity says which defect a finding is. mask hides secrets, which it can recognise only before any part of them is dropped.
func (f Finding) Identity(mask func(string) string) evidence.Identity {
	var id evidence.Identity
	for _, object := range f.Objects() {
		if object == f.Object && f.generated != "" {
			object.Name = f.generated + "*"
		}
		id.Objects = append(id.Objects, object.String())
	}
	for _, detail := range f.details() {
		detail = mask(detail)
		// An error repeats its object's name, which is compared by itself.
		detail = strings.ReplaceAll(detail, `"`+f.Object.Name+`"`, `"*"`)
		if f.generated != "" {
			detail = strings.ReplaceAll(detail, f.Object.Name, f.generated+"*")
		}
		id.Details = append(id.Details, incidental.ReplaceAllString(detail, "$lead$extension*"))
	}
	// A release is the object of all that is wrong with the package as a whole, so the file tells those apart.
	if f.Object.Kind == "Release" && f.File != "" {
		id.Details = append(id.Details, portableFile(f.File))
	}
	id.Details = lists.Sorted(id.Details)
	return id
}

// incidental matches what differs between two occurrences of one error.
var incidental = regexp.MustCompile(strings.Join([]string{
	`(?P<lead>^|[\s"'(])/[^\s"']*/(?P<extension>[^\s"'/]+\.(?:ya?ml|json))(?::\d+)*`, // the folder of a checkout
	`(?P<extension>\.(?:ya?ml|json|tpl|txt|go))(?::\d+)+`, `(?P<lead>\blines? )\d+`,  // a position in a file
	`(?P<lead>\b[Pp]ods? )"[^"]+"`,                                     // a pod, which the API server names even as it refuses it
	`\b\d+\.\d+\.\d+\.\d+(?::\d+)?`,                                    // an address
	`\b(?:\d+(?:\.\d+)?(?:ms|[hms]))+\b`, `\d{4}-\d\d-\d\d[T ][\d:.]+`, // a duration or a time
	`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`, `0x[0-9a-f]+`, // a UID or a pointer
}, "|"))

// portableFile gives a template's path in its chart, and only the name of a manifest, whose path depends on the checkout.
func portableFile(file string) string {
	if strings.Contains(file, "templates/") {
		return file
	}
	return path.Base(file)
}

func (f Finding) details() []string {
	if len(f.Details) > 0 {
		return f.Details
	}
	var errors []string
	for _, line := range f.Evidence {
		if line.Label == "error" || line.Label == "warning" || line.Label == "check" {
			errors = append(errors, line.Text)
		}
	}
	return errors
}

// generatedName gives the start of an object's name, if the cluster has made up the rest.
func (j *judgement) generatedName(object evidence.Ref) string {
	for _, r := range j.Check.Remains {
		if r.Ref == object {
			return r.NamePrefix
		}
	}
	return j.NamePrefixes[object.String()]
}
