package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// checkBuild returns an error for a build of the user's that no add-on of the run uses. Its name is then a mistake.
func (r *cellRun) checkBuild(ctx context.Context, t *trial.Trial, result scenario.Result) error {
	if result.Err != nil || result.NotApplicable != "" || result.Judged.Latest().Failed() {
		return nil
	}
	unused := slices.DeleteFunc(t.UnusedOverrides(), func(name string) bool { return r.anotherUses(ctx, name) })
	if len(unused) == 0 {
		return nil
	}
	used := lists.Map(t.Images(), func(image evidence.Image) string { return image.Name })
	return fmt.Errorf("nothing under test refers to the image %s, so the wrong build was tested; the add-on uses %s",
		strings.Join(unused, ", "), strings.Join(used, ", "))
}

// anotherUses reports whether another add-on of the run, in any shard, is given the same build and asks for it.
func (r *cellRun) anotherUses(ctx context.Context, name string) bool {
	whole := r.options.Selection
	whole.Shard = ""
	cells, _ := spec.Plan(whole) // it has been planned once; with no cells, the name counts as unused
	asked := map[string]bool{r.cell.Addon: true}
	for _, other := range cells {
		if asked[other.Addon] || other.NotApplicable != "" || other.Images[name] != r.cell.Images[name] {
			continue
		}
		asked[other.Addon] = true
		if other.Current().Command != nil {
			// Only its own cells can tell. Two commands must not leave that to each other.
			if r.cell.Current().Command == nil {
				return true
			}
			continue
		}
		// One that cannot be fetched or rendered says so in its own cells.
		if pkg, err := r.openPackage(ctx, r.sources, other.Current()); err == nil {
			documents, _ := pkg.Documents(ctx, other.Kubernetes.Version)
			if slices.ContainsFunc(documents, func(d install.Document) bool { return namesImage(d, name) }) {
				return true
			}
		}
	}
	return false
}

// namesImage also looks at variables and arguments, in which an operator is told the images of the pods that it makes.
func namesImage(d install.Document, name string) bool {
	if d.Object == nil {
		return false
	}
	for _, leaf := range manifest.Leaves(d.Object.Object) {
		text, _ := leaf.(string)
		ref := text[strings.LastIndex(text, "=")+1:]
		// A bare word, such as a label, is an image only where a container runs it.
		if (strings.ContainsAny(ref, "/:") || slices.Contains(d.Images, ref)) && images.SameName(name, ref) {
			return true
		}
	}
	return false
}
