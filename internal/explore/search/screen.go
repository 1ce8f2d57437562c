package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/lists"
)

// A suspect is the fewest values that have a symptom.
type suspect struct {
	values  setting.Values
	symptom Symptom
}

// Screen takes each setting through the cheap checks. It keeps the suspects, and the trials that are worth a cell.
// After an error, the remaining settings are listed as not reached.
func (s *Search) Screen(ctx context.Context, settings []setting.Setting) error {
	err := s.begin(ctx)
	if err == nil && (s.defaults.Refused || len(s.defaults.Objects) == 0) {
		s.Omitted = append(s.Omitted, "every setting, because the chart does not render with its defaults")
		return nil
	}
	for i, each := range settings {
		if err == nil && i%25 == 0 {
			s.Progress(fmt.Sprintf("render and dry-run %d of %d settings", i+1, len(settings)))
		}
		if err == nil {
			err = s.screen(ctx, each)
		}
		if err != nil {
			s.Skip(settings[i:])
			break
		}
		s.Tally.Rendered++
	}
	if err == nil {
		err = s.screenWithAPIs(ctx)
	}
	s.unlocked = nil
	return err
}

// Skip lists settings as not reached at all.
func (s *Search) Skip(settings []setting.Setting) {
	for _, each := range settings {
		s.unreached("render", each.Spellings[0])
	}
}

// screen looks for the first choices under which a setting has an effect, beginning with none.
func (s *Search) screen(ctx context.Context, each setting.Setting) error {
	for _, choices := range each.Attempts() {
		before, err := s.under(ctx, choices)
		if err != nil {
			return err
		}
		// What is wrong with the choices alone is found when it is their turn.
		if before.Refused || len(before.Objects) == 0 {
			continue
		}
		values, after, err := s.spell(ctx, each, choices, before)
		switch symptoms := lists.Without(after.Symptoms, slices.Concat(before.Symptoms, s.defaults.Symptoms)); {
		case err != nil:
			return err
		case after.Refused:
			return s.fillIn(ctx, each, values, before)
		case each.Kind == setting.Item && len(symptoms) > 0 && !symptoms[0].NilPointer:
			return nil // The item lacks what it cannot do without.
		case len(symptoms) > 0 && each.Kind == setting.Entry && (each.LacksKeys || symptoms[0].WrongType):
			s.Omitted = append(s.Omitted, fmt.Sprintf("%s, whose entries have a form of the chart's own", each.Path))
			return nil
		case len(symptoms) > 0:
			return s.suspect(ctx, values, symptoms)
		case !s.effect(before, after).None():
			s.keep(each, values, after)
			return nil
		}
	}
	s.Tally.NoEffect++
	s.ineffective = append(s.ineffective, each)
	return nil
}

// fillIn screens a choice that the chart refuses, with made-up words for the empty values that it requires.
func (s *Search) fillIn(ctx context.Context, each setting.Setting, values setting.Values, before Render) (err error) {
	var filled setting.Values
	if each.Kind == setting.On {
		filled, _ = s.Chart.Blanks(values.Choices())
	}
	var accepted Render
	accepts := func(filled setting.Values) bool {
		var render Render
		if err == nil {
			render, err = s.inspect(ctx, values.With(filled...))
		}
		if len(render.Objects) > 0 {
			accepted = render
		}
		return len(render.Objects) > 0
	}
	if len(filled) > 0 && accepts(filled) {
		filled = filled.Shrink(accepts)
	}
	symptoms := lists.Without(accepted.Symptoms, slices.Concat(before.Symptoms, s.defaults.Symptoms))
	symptoms = slices.DeleteFunc(symptoms, func(each Symptom) bool { return !each.Invalid || each.Incomplete })
	if err == nil && len(symptoms) > 0 {
		return s.suspect(ctx, values.With(filled...), symptoms)
	}
	s.Tally.Declined++
	if each.Kind == setting.On {
		s.Omitted = append(s.Omitted, fmt.Sprintf("%s, which the chart refuses without further values", values))
	}
	return err
}

// spell renders a setting in the first spelling that the chart takes. If it takes none, the likeliest stands.
func (s *Search) spell(
	ctx context.Context, each setting.Setting, choices setting.Values, before Render,
) (values setting.Values, render Render, err error) {
	for i, spelling := range each.Spellings {
		next, err := s.inspect(ctx, choices.With(spelling...))
		if err != nil {
			return nil, next, err
		}
		taken := next.sound(before)
		if i == 0 || taken {
			values = choices.With(spelling...)
			render = next
		}
		if taken {
			break
		}
	}
	return values, render, nil
}

// keep makes a trial of a setting that has an effect and no symptom, if a cell could show more.
func (s *Search) keep(each setting.Setting, values setting.Values, render Render) {
	effect := s.effect(s.defaults, render)
	lacks, digest := lists.Without(render.Lacks, s.defaults.Lacks), effect.Digest()
	// Who turns off a part of the add-on has something else in its place.
	onlyRemoves := len(effect.Removed) > 0 && len(effect.Added) == 0
	worthACell := each.Runs && effect.ChangesWhatRuns()
	if !s.Pods {
		// The dry run has seen all else that an API server alone can show of an install.
		worthACell = effect.Rewires() || effect.Touches(render.Custom...) || s.Upgrades && effect.ChangesWhatRuns()
	}
	namesOwn := slices.ContainsFunc(effect.Added, func(name string) bool { return strings.HasPrefix(name, "ServiceAccount ") })
	switch {
	case each.MayBeExternal && !namesOwn, each.Kind == setting.Item:
	case s.effects[digest]:
		s.Tally.Alike++
	case len(lacks) > 0:
		if len(values.Choices()) == len(values) {
			s.Omitted = append(s.Omitted, fmt.Sprintf("%s, which needs %s", values, strings.Join(lacks, ", ")))
		}
	case render.sound(s.defaults) && worthACell && !onlyRemoves:
		newImage := s.Pods && len(lists.Without(render.Images, s.defaults.Images)) > 0
		s.trials = append(s.trials, setting.Trial{Kind: each.Kind, Values: values, Effect: effect, NewImage: newImage, Podless: !s.Pods})
	}
	s.effects[digest] = true
}

// suspect shrinks values to those that have the gravest of their symptoms, and keeps them unless the user would be at fault.
func (s *Search) suspect(ctx context.Context, values setting.Values, symptoms []Symptom) (err error) {
	symptom := symptoms[max(0, slices.IndexFunc(symptoms, func(each Symptom) bool { return !each.Tolerated }))]
	if slices.ContainsFunc(s.suspects, func(known suspect) bool { return known.symptom == symptom }) {
		s.Tally.Alike++
		return nil
	}
	shows := func(values setting.Values) bool {
		var render Render
		if err == nil {
			render, err = s.inspect(ctx, values)
		}
		return slices.Contains(render.Symptoms, symptom)
	}
	values = values.Shrink(shows)
	switches := s.Chart.Switches(values)
	filled, collections := s.Chart.Blanks(switches)
	if symptom.NilPointer {
		// No user can know of a mapping that values.yaml does not have.
		filled = lists.Filter(filled, func(v setting.Value) bool { return s.Chart.Declares(v.Path.Parent()) })
	}
	chosen := len(switches) > 0
	mendedByFilling := chosen && len(filled) > 0 && !shows(values.With(filled...))
	userMustGiveMore := symptom.Excluded || mendedByFilling || chosen && symptom.Incomplete && collections ||
		s.Chart.NeedsSiblings(values.Choices())
	switch {
	case err != nil:
	case symptom.Local:
		s.Omitted = append(s.Omitted, fmt.Sprintf("%s, which needs more than this cluster has (%s)", values, symptom.Text))
	case userMustGiveMore:
		s.Omitted = append(s.Omitted, fmt.Sprintf("%s, which needs further values", values))
	case !s.isOthers(values):
		s.suspects = append(s.suspects, suspect{values, symptom})
	}
	return err
}

// isOthers reports whether the values are a setting of another shard, which will report them.
func (s *Search) isOthers(values setting.Values) bool {
	return slices.ContainsFunc(s.Others, func(other setting.Setting) bool { return other.Spellings[0].Has(values...) })
}
