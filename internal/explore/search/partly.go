package search

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/explore/reads"
	"github.com/seatrial/seatrial/internal/explore/setting"
)

// This file finds the values that templates read, and that still do not do all that they offer.

// swallowed finds a false or a 0 that `default` replaces. Such a setting has two spellings: that value, and the default's.
func (s *Search) swallowed(ctx context.Context, each setting.Setting) (none evidence.IgnoredValue, err error) {
	for _, choices := range each.Attempts() {
		zero, err := s.inspect(ctx, choices.With(each.Spellings[0]...))
		if err != nil {
			return none, err
		}
		fallback, err := s.inspect(ctx, choices.With(each.Spellings[1]...))
		if err != nil || zero.Refused != fallback.Refused || !s.effect(zero, fallback).None() {
			return none, err
		}
	}
	return evidence.IgnoredValue{Swallowed: fmt.Sprint(each.Spellings[0][0].To)}, nil
}

// mistyped confirms that a value whose default has another type than its field goes into that field as it is given.
func (s *Search) mistyped(ctx context.Context, each setting.Setting) (found evidence.IgnoredValue, err error) {
	value, _ := setting.At(each.Spellings[0].Tree(), each.Path)
	given := setting.Flatten(map[string]any{"": value})
	for _, choices := range each.Attempts() {
		places, err := s.reach(ctx, choices, each.Spellings[0])
		for leaf := range given {
			for _, place := range places {
				field, lands := strings.CutSuffix(place.Field, leaf[1:])
				name := field[strings.LastIndex(field, ".")+1:]
				if lands && strings.HasSuffix(strings.ToLower(each.Path.Key()), strings.ToLower(name)) {
					return evidence.IgnoredValue{Field: name}, nil
				}
			}
		}
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

var (
	argument = regexp.MustCompile(`^(.*ontainers\[[^\]]*\])\.(?:args|command|env)\[`)
	// ownAddress matches a port alone, or one on an address that names no other host.
	ownAddress = regexp.MustCompile(`(?:^"|[= ])(?:(?:0\.0\.0\.0|\[::\])?:)?(\d+)"$`)
)

// halfMoved finds a port that a container is told to listen on, while it still declares the old one.
func (s *Search) halfMoved(ctx context.Context, each setting.Setting) (found evidence.IgnoredValue, err error) {
	old, _ := setting.At(s.Chart.Defaults, each.Path)
	if !each.Runs || s.givenElsewhere(each.Path, old) {
		return found, nil
	}
	for _, choices := range each.Attempts() {
		places, err := s.reach(ctx, choices, each.Spellings[0])
		if err != nil || len(places) == 0 {
			continue
		}
		before := s.unlocked[choices.String()]
		for _, place := range places {
			fields := before.Objects[place.Object]
			container := argument.FindStringSubmatch(place.Field)
			port := ownAddress.FindStringSubmatch(fields[place.Field])
			if container == nil || port == nil {
				continue
			}
			for _, field := range slices.Sorted(maps.Keys(fields)) {
				declares := strings.HasPrefix(field, container[1]) && strings.HasSuffix(field, ".containerPort") && fields[field] == port[1]
				if declares && !slices.Contains(places, setting.Place{Object: place.Object, Field: field}) {
					return evidence.IgnoredValue{Object: place.Object, OldPort: port[1]}, nil
				}
			}
		}
		break
	}
	return found, ctx.Err()
}

// givenElsewhere reports whether another of the chart's values is the same, so that users may be meant to change both.
func (s *Search) givenElsewhere(p reads.Path, value any) (found bool) {
	setting.Walk(s.Chart.Defaults, func(other reads.Path, its any) {
		found = found || !slices.Equal(p, other) && fmt.Sprint(its) == fmt.Sprint(value)
	})
	return found
}

// skippedPods finds the chart's workloads that a value for all pods does not reach, and that have no such value of their own.
func (s *Search) skippedPods(ctx context.Context, each setting.Setting, all []setting.Setting) (found evidence.IgnoredValue, err error) {
	var pods []string
	for name, fields := range s.defaults.Objects {
		runs := slices.ContainsFunc(slices.Collect(maps.Keys(fields)), podField.MatchString)
		setAlready := slices.ContainsFunc(slices.Collect(maps.Keys(fields)), func(field string) bool {
			return strings.Contains(field, each.PodField+"[")
		})
		if runs && !setAlready && !slices.Contains(s.defaults.OfSubcharts, name) {
			pods = append(pods, name)
		}
	}
	skipped := slices.Clone(pods)
	for _, other := range slices.Concat([]setting.Setting{each}, all) {
		if other.PodField != each.PodField || len(skipped) == 0 {
			continue
		}
		_, after, err := s.spell(ctx, other, nil, s.defaults)
		if err != nil {
			return found, err
		}
		for _, place := range s.effect(s.defaults, after).Places() {
			// Pull secrets also reach a pod through its account.
			if strings.HasPrefix(place.Object, "ServiceAccount ") {
				return found, nil
			}
			skipped = slices.DeleteFunc(skipped, func(name string) bool { return name == place.Object })
		}
		if len(skipped) == len(pods) {
			return found, nil // It is meant for something else.
		}
	}
	slices.Sort(skipped)
	return evidence.IgnoredValue{Skips: skipped}, nil
}

var podField = regexp.MustCompile(`^\.spec(\.jobTemplate\.spec)?(\.template\.spec)?\.containers\[[^\]]*\]\.image$`)
