package search

import (
	"context"
	"fmt"
	"sort"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/lists"
)

// An Assumption is what a render takes for granted beside the values. No cell can repeat it, so the render is the evidence.
type Assumption struct {
	// Release takes the place of the release's name.
	Release string
	// APIs are those of other projects, which the cluster is said to serve.
	APIs []string
}

// screenWithAPIs screens the settings that had no effect again, as on a cluster with all the APIs that the templates ask for.
func (s *Search) screenWithAPIs(ctx context.Context) error {
	if len(s.AbsentAPIs) == 0 {
		return nil
	}
	richer := Search{Chart: s.Chart, Harness: s.Harness, Others: s.Others, assumed: Assumption{APIs: s.AbsentAPIs}}
	if err := richer.begin(ctx); err != nil || richer.defaults.Refused {
		return err
	}
	for _, symptom := range lists.Without(richer.defaults.Symptoms, s.defaults.Symptoms) {
		richer.suspects = append(richer.suspects, suspect{symptom: symptom})
	}
	for _, each := range s.ineffective {
		if err := richer.screen(ctx, each); err != nil {
			return err
		}
	}
	s.Tally.NoEffect = len(richer.ineffective)
	s.Omitted = append(s.Omitted, richer.Omitted...)
	for _, each := range richer.suspects {
		if !each.symptom.Unreadable {
			s.Omitted = append(s.Omitted, fmt.Sprintf("%s, which needs one of %s", each.symptom.File, strings.Join(s.AbsentAPIs, ", ")))
			continue
		}
		s.Facts.Unrenderable = append(s.Facts.Unrenderable, evidence.BadRender{
			Values: each.values.String(), APIs: s.AbsentAPIs, File: each.symptom.File, Problem: each.symptom.Text, Doubt: each.doubt(),
		})
	}
	return nil
}

// longestRelease is Helm's limit on a release's name:
// https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/validate_name.go
const longestRelease = 53

// TryLongRelease finds the length from which a release's name makes an object invalid. Call it after Screen.
func (s *Search) TryLongRelease(ctx context.Context, usual string) (err error) {
	var last Symptom
	breaks := func(length int) bool {
		var render Render
		if err == nil {
			render, err = s.Harness.Inspect(ctx, setting.Values{}, Assumption{Release: strings.Repeat("r", length)})
		}
		for _, symptom := range lists.Without(render.Symptoms, s.defaults.Symptoms) {
			if symptom.AboutName {
				last = symptom
				return true
			}
		}
		return false
	}
	if !breaks(longestRelease) {
		return err
	}
	longest := len(usual) + sort.Search(longestRelease-len(usual), func(more int) bool { return breaks(len(usual) + more + 1) })
	if err == nil {
		s.Facts.NameLimit = &evidence.NameLimit{Longest: longest, Allowed: longestRelease, File: last.File, Problem: last.Text}
	}
	return err
}
