package explore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/explore/search"
	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/versions"
)

// An inspector makes the cheap checks of one chart.
type inspector struct {
	pkg        *install.Package
	kubernetes string
	// served and apis are known once there has been a cluster, and client is set while there is one.
	served evidence.Served
	apis   []string
	client dynamic.Interface
	// required are the kinds that the prerequisites bring.
	required evidence.Served
	// answers has the API server's objections to each object that it has seen, so that only changed ones are sent.
	answers map[[sha256.Size]byte][]search.Symptom
	// memo lets a render share the objects of the one before, and digests has what was worked out about those.
	memo    install.Memo
	digests map[*unstructured.Unstructured]digest
}

// A digest is an object in the forms in which it is compared.
type digest struct {
	fields map[string]string
	sum    [sha256.Size]byte
}

func (i *inspector) connect(c *cluster.Cluster) {
	i.kubernetes = c.Version
	i.served = c.Served
	i.client = c.Dynamic
	i.answers = map[[sha256.Size]byte][]search.Symptom{}
	i.addAPIs(c.Served)
}

func (i *inspector) addAPIs(resources evidence.Served) {
	for _, r := range resources {
		i.apis = append(i.apis, r.APIVersion, r.APIVersion+"/"+r.Kind)
	}
}

// require notes the kinds that a prerequisite defines.
func (i *inspector) require(ctx context.Context, prerequisite *install.Package) {
	documents, _ := prerequisite.Documents(ctx, i.kubernetes) // One that does not render makes the cell of the defaults an error.
	for _, d := range documents {
		i.required = append(i.required, d.Defines...)
		i.addAPIs(d.Defines)
	}
}

// absent returns those of the APIs that belong to a project which is not installed.
func (i *inspector) absent(apis []string) []string {
	return slices.DeleteFunc(slices.Clone(apis), func(api string) bool {
		group, _, _ := strings.Cut(api, "/")
		installed := slices.ContainsFunc(i.apis, func(served string) bool { return strings.HasPrefix(served, group+"/") })
		return installed || !strings.Contains(group, ".")
	})
}

func (i *inspector) disconnect() { i.client = nil }

// Inspect implements search.Harness.
func (i *inspector) Inspect(ctx context.Context, values setting.Values, assumed search.Assumption) (search.Render, error) {
	if err := ctx.Err(); err != nil {
		return search.Render{}, err
	}
	pkg := *i.pkg
	pkg.Release = with(pkg.Release, values)
	pkg.Memo = &i.memo
	pkg.Release.ReleaseName = cmp.Or(assumed.Release, pkg.Release.ReleaseName)
	documents, err := pkg.Documents(ctx, i.kubernetes, slices.Concat(i.apis, assumed.APIs)...)
	if err != nil {
		return failedRender(err), ctx.Err()
	}
	render := search.Render{Objects: setting.Objects{}}
	i.digest(documents)
	defined := slices.Clone(i.required)
	render.Symptoms = slices.Concat(duplicates(documents), dangling(&pkg, documents))
	for _, d := range documents {
		defined = append(defined, d.Defines...)
	}
	for _, d := range slices.DeleteFunc(documents, install.Document.Test) {
		render.Symptoms = append(render.Symptoms, flaws(d)...)
		if d.Object == nil {
			continue
		}
		name := d.Kind + " " + d.Name
		for render.Objects[name] != nil { // in another namespace, or as a hook
			name += "'"
		}
		render.Objects[name] = i.digests[d.Object].fields
		render.Images = append(render.Images, d.Images...)
		if strings.HasPrefix(d.File, "charts/") {
			render.OfSubcharts = append(render.OfSubcharts, name)
		}
		// A chart may offer that for `helm template`, or for tools that do not create the namespace.
		if d.Kind == "Namespace" && d.Name == pkg.Target(nil).Namespace {
			render.Lacks = append(render.Lacks, "an installer that leaves the release's namespace to the chart")
		}
		if _, own := defined.Kind(d.APIVersion, d.Kind); own {
			render.Custom = append(render.Custom, name)
		} else if i.served != nil {
			if err := i.submit(ctx, d, &render); err != nil {
				return render, err
			}
		}
	}
	render.Refused = len(render.Objects)+len(render.Symptoms) == 0
	return render, nil
}

func (i *inspector) digest(documents []install.Document) {
	before := i.digests
	i.digests = map[*unstructured.Unstructured]digest{}
	for _, d := range documents {
		if known, ok := before[d.Object]; ok {
			i.digests[d.Object] = known
		} else if d.Object != nil {
			i.digests[d.Object] = digestOf(d)
		}
	}
}

// digestOf leaves out a CRD's schema, which is large and which values seldom reach.
func digestOf(d install.Document) digest {
	object := maps.Clone(d.Object.Object)
	if spec, ok := object["spec"].(map[string]any); ok && len(d.Defines) > 0 {
		object["spec"] = map[string]any{"conversion": spec["conversion"]}
	}
	encoded, _ := json.Marshal(object) // It was read from JSON.
	return digest{setting.Flatten(object), sha256.Sum256(append(encoded, d.File...))}
}

func failedRender(err error) search.Render {
	failure, typed := errors.AsType[*install.Error](err)
	onPurpose := []evidence.FailureKind{evidence.TemplateStop, evidence.ValuesSchema, evidence.KubeVersion}
	if !typed || slices.Contains(onPurpose, failure.Kind) {
		return search.Render{Refused: true}
	}
	symptom := search.Symptom{File: failure.File, Text: failure.Message, Unreadable: true, WrongType: wrongShape.MatchString(failure.Message)}
	symptom.NilPointer = strings.Contains(failure.Message, "nil pointer evaluating")
	return search.Render{Symptoms: []search.Symptom{symptom}}
}

// wrongShape matches the errors of a template that takes a value for another type. Helm's own fields begin with a capital.
var wrongShape = regexp.MustCompile(`range can't iterate over|wrong type for value|can't evaluate field [a-z]`)

// duplicates finds the objects that are defined twice. A hook may have the name of another object.
func duplicates(documents []install.Document) (symptoms []search.Symptom) {
	seen := map[evidence.Ref]bool{}
	for _, d := range documents {
		if d.Name == "" || len(d.Hooks) > 0 {
			continue
		}
		if seen[d.Ref] {
			symptoms = append(symptoms, search.Symptom{File: d.File, Text: "two of its " + d.Kind + "s have one name", AboutName: true})
		}
		seen[d.Ref] = true
	}
	return symptoms
}

// dangling words the references that lead nowhere without the names in them, which a setting may change.
func dangling(pkg *install.Package, documents []install.Document) []search.Symptom {
	return lists.Map(pkg.Dangling(pkg.Target(nil), documents), func(d evidence.Dangling) search.Symptom {
		from, _ := lists.Find(documents, func(o install.Document) bool { return o.Kind == d.From.Kind && o.Name == d.From.Name })
		text := fmt.Sprint(d.From.Kind, " ", listIndex.ReplaceAllString(d.Path, ""), " leads nowhere")
		return search.Symptom{File: from.File, Text: text, Tolerated: true}
	})
}

// flaws lists what is wrong with a document's text.
func flaws(d install.Document) []search.Symptom {
	switch {
	case d.Problem != "":
		return []search.Symptom{{File: d.File, Text: d.Problem, Unreadable: true}}
	case d.MissingSeparator > 0:
		return []search.Symptom{{File: d.File, Text: "a separator is missing"}}
	case d.DuplicateKey != "":
		return []search.Symptom{{File: d.File, Text: d.DuplicateKey, Tolerated: true}}
	}
	return nil
}

// submit adds to the render what the cluster makes of a document whose kind is not the chart's own.
func (i *inspector) submit(ctx context.Context, d install.Document, render *search.Render) error {
	resource, served := i.served.Kind(d.APIVersion, d.Kind)
	if served && len(d.Defines) == 0 {
		symptoms, err := i.dryRun(ctx, resource, d)
		render.Symptoms = append(render.Symptoms, symptoms...)
		return err
	}
	// The chart could have used a form of the kind that the cluster serves.
	removal, removed := versions.RemovalOf(d.APIVersion, d.Kind)
	_, hasSuccessor := i.served.Kind(removal.Successor, d.Kind)
	kind := strings.TrimSpace(d.APIVersion + " " + d.Kind)
	switch {
	case served:
	case removed && hasSuccessor, len(i.served.Versions(d.Group, d.Kind)) > 0:
		render.Symptoms = append(render.Symptoms, search.Symptom{File: d.File, Text: kind + " is not served"})
	case !slices.Contains(render.Lacks, kind):
		render.Lacks = append(render.Lacks, kind)
	}
	return nil
}
