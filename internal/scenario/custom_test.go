package scenario

import "testing"

func TestCustomResourcesAreJudged(t *testing.T) {
	const operator = web + `
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gizmos.simulated.example},
  spec: {group: simulated.example, names: {kind: Gizmo, plural: gizmos},
    versions: [{name: v1, served: true, storage: true, subresources: {status: {}}}]},
  status: {conditions: [{type: Established, status: "True"}]}}`
	gizmo := func(conditions string) string {
		return `{apiVersion: simulated.example/v1, kind: Gizmo, metadata: {name: a}, status: {` + conditions + `}}`
	}
	ready, unready := gizmo(`conditions: [{type: Ready, status: "True"}]`), gizmo(`conditions: [{type: Ready, status: "False"}]`)
	for name, c := range map[string]simulation{
		"no sample":             {current: operator, notExercised: "kinds Gizmo: none was made"},
		"a ready sample":        {current: operator, smoke: ready},
		"an unready sample":     {current: operator, smoke: unready, want: "resource-not-ready"},
		"an untouched sample":   {current: operator, smoke: gizmo(""), want: "~resource-not-ready"},
		"one of the package":    {current: unready, requires: operator, want: "resource-not-ready"},
		"one of a prerequisite": {requires: operator + "\n---\n" + unready},
	} {
		c.steps = "install"
		t.Run(name, c.check)
	}
}
