package search

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/explore/reads"
	"github.com/seatrial/seatrial/internal/explore/setting"
)

// Ignored adds to the facts the values that do not do what they offer. It needs no cluster.
// After an error, the facts still have those that no template can read.
func (s *Search) Ignored(ctx context.Context, file ValuesFile, settings []setting.Setting) error {
	s.Facts.Ignored = s.dead(file)
	if s.Chart.Uses.Untraced {
		s.Omitted = append(s.Omitted, "the search for values that no template reads, because the chart puts a template together for tpl")
	}
	err := s.begin(ctx)
	lines := map[string]int{}
	file.offered(func(p reads.Path, key, _ *yaml.Node) bool {
		lines[p.String()] = key.Line
		return true
	})
	look := func(each setting.Setting, find func(context.Context, setting.Setting) (evidence.IgnoredValue, error)) {
		line := lines[each.Path.String()]
		if err != nil || line == 0 && each.Path[0] != "global" {
			return
		}
		var found evidence.IgnoredValue
		if found, err = find(ctx, each); found.Instead+found.Swallowed+found.OldPort+found.Field != "" || len(found.Skips) > 0 {
			found.Path = each.Path.String()
			found.Line = line
			s.Facts.Ignored = append(s.Facts.Ignored, found)
		}
	}
	for _, each := range settings {
		if each.Kind < setting.On && each.Path[0] != "global" {
			look(each, s.displaced)
		}
		if each.Kind == setting.Port {
			look(each, s.halfMoved)
		}
		if each.PodField != "" && each.Global() {
			look(each, func(ctx context.Context, each setting.Setting) (evidence.IgnoredValue, error) {
				return s.skippedPods(ctx, each, settings)
			})
		}
	}
	for _, each := range s.Chart.Zeroes() {
		look(each, s.swallowed)
	}
	for _, each := range s.Chart.Mistyped() {
		look(each, s.mistyped)
	}
	return err
}

var (
	// picksSource matches a switch whose purpose is to say which of two keys counts.
	picksSource = regexp.MustCompile(`(?i)inherit|share|same|separate|use|override|global|common|legacy|custom|own|dedicated|split|default`)
	shared      = regexp.MustCompile(`(?i)global|common|default|shared`)
)

// displaced finds the key that is read in the place of a setting's.
// The setting then has no effect, and an unrelated switch shows the place where it would have one.
func (s *Search) displaced(ctx context.Context, each setting.Setting) (none evidence.IgnoredValue, err error) {
	rivals := s.rivals(each.Path)
	for _, choices := range each.Unlocks {
		if len(rivals) == 0 || len(choices) > 1 || isFor(choices[0], each.Path) {
			continue
		}
		switched, err := s.under(ctx, choices)
		if err != nil {
			return none, err
		}
		if effect := s.effect(s.defaults, switched); len(effect.Added)+len(effect.Removed) > 0 {
			continue
		}
		if now, err := s.reach(ctx, nil, each.Spellings[0]); err != nil || len(now) > 0 {
			return none, err
		}
		own, err := s.reach(ctx, choices, each.Spellings[0])
		for _, rival := range rivals {
			if err != nil || len(own) == 0 {
				break
			}
			var found evidence.IgnoredValue
			if found, err = s.takesPlace(ctx, each, rival, choices, own); found.Instead != "" {
				return found, err
			}
		}
		if err != nil {
			return none, err
		}
	}
	return none, nil
}

// takesPlace reports the rival if, without the choices, it lands in one of the setting's own places.
func (s *Search) takesPlace(
	ctx context.Context, each setting.Setting, rival reads.Path, choices setting.Values, own []setting.Place,
) (found evidence.IgnoredValue, err error) {
	moved := slices.Clone(each.Spellings[0])
	for i, v := range moved {
		moved[i].Path = rival.Child(v.Path[len(each.Path):]...)
	}
	now, err := s.reach(ctx, nil, moved)
	taken := slices.IndexFunc(own, func(p setting.Place) bool { return slices.Contains(now, p) })
	if err != nil || taken < 0 {
		return found, err
	}
	then, err := s.reach(ctx, choices, moved)
	// Two keys that take turns in one place are two modes of the chart. A slip leaves the rival with a place of its own.
	_, declared := setting.At(s.Chart.Defaults, rival)
	if err != nil || slices.Contains(then, own[taken]) || declared && len(then) == 0 {
		return found, err
	}
	found.Instead = rival.String()
	found.Object = own[taken].Object
	found.Unless = choices.String()
	if declared && rival.Parent().Contains(each.Path) {
		found.Doubt = "the other key is the more general one, and may be meant to hold here too"
	}
	return found, nil
}

// isFor reports whether a choice is plainly the one that a value waits for.
func isFor(choice setting.Value, p reads.Path) bool {
	name := strings.ToLower(choice.Path.String())
	namesIt := slices.ContainsFunc(p, func(key string) bool { return strings.Contains(name, strings.ToLower(key)) })
	_, isMode := choice.To.(string)
	return namesIt || isMode || picksSource.MatchString(name)
}

// rivals lists the keys that a template could read by mistake for p.
func (s *Search) rivals(p reads.Path) []reads.Path {
	rivals := s.undeclaredLike(p)
	for _, use := range s.Chart.Uses.All {
		_, declared := setting.At(s.Chart.Defaults, use.Path)
		if declared && len(use.Path) > 0 && use.Path.Key() == p.Key() && !slices.Equal(use.Path, p) && !shared.MatchString(use.Path[0]) {
			rivals = append(rivals, use.Path)
		}
	}
	return rivals
}

// reach lists the places that values change, under some choices.
func (s *Search) reach(ctx context.Context, choices, values setting.Values) ([]setting.Place, error) {
	before, err := s.under(ctx, choices)
	if err != nil {
		return nil, err
	}
	after, err := s.inspect(ctx, choices.With(values...))
	return s.effect(before, after).Places(), err
}
