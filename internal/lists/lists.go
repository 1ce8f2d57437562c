// Package lists has the few operations on slices that package slices lacks. None changes its argument.
package lists

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Map returns what convert makes of each item.
func Map[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Filter returns the items that match.
func Filter[S ~[]T, T any](items S, match func(T) bool) (kept S) {
	for _, item := range items {
		if match(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Find returns the first item that matches.
func Find[T any](items []T, match func(T) bool) (first T, found bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return first, false
}

// Without returns the items that are not among others.
func Without[S ~[]T, T comparable](items, others S) S {
	return Filter(items, func(item T) bool { return !slices.Contains(others, item) })
}

// Unique returns the first of each item, in their order.
func Unique[S ~[]T, T comparable](items S) S {
	seen := map[T]bool{}
	return Filter(items, func(item T) bool {
		first := !seen[item]
		seen[item] = true
		return first
	})
}

// Sorted returns each item once, in ascending order.
func Sorted[S ~[]T, T cmp.Ordered](items S) S {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// GroupBy sorts the items into groups with the same key, in the order in which the keys first come.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	groups := map[K][]T{}
	keys := Map(items, key)
	for i, item := range items {
		groups[keys[i]] = append(groups[keys[i]], item)
	}
	return Map(Unique(keys), func(k K) []T { return groups[k] })
}

// Brief joins the first few of many names: "a, b and 3 more".
func Brief(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
