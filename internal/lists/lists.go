// Package lists has the few operations on slices that package slices lacks. None changes its argument.
package lists

import (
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

// Brief joins the first few of many names: "a, b and 3 more".
func Brief(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
