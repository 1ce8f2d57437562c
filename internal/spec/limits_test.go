package spec

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// matrixOf gives a matrix with a multiple of 100 cells.
func matrixOf(cells int) files {
	var text strings.Builder
	text.WriteString("kubernetes: 1.15-1.34\nscenarios: [basic, ipv6]\naddons:\n")
	for i := range cells / 100 {
		fmt.Fprintf(&text, "  a%d: {chart: ./chart, values: {n: %[1]d}}\n", i)
	}
	return files{"matrix.yaml": text.String()}
}

func TestLargePlans(t *testing.T) {
	project(t, matrixOf(10_000))
	equal(t, "cells", len(mustPlan(t, Selection{})), 10_000)
	project(t, matrixOf(maxCells+100))
	refused(t, Selection{}, "more than the limit of 100000 cells")
}

func TestCellsShareTheirValues(t *testing.T) {
	project(t, overlay(matrixOf(200), files{"values.yaml": "large: true"}))
	copies := map[uintptr]bool{}
	for _, c := range mustPlan(t, Selection{Values: list("values.yaml")}) {
		copies[reflect.ValueOf(c.Current().Values).Pointer()] = true
	}
	equal(t, "copies of the values of two add-ons", len(copies), 2)
}

func BenchmarkPlan(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			project(b, matrixOf(size))
			for b.Loop() {
				if cells, err := Plan(Selection{}); len(cells) != size {
					b.Fatalf("%d cells, %v", len(cells), err)
				}
			}
		})
	}
}

func TestValuesBeyondALimit(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"size":            {strings.Repeat("#", maxFileSize+1), "larger than the limit of 4 MiB"},
		"many values":     {"a:\n" + strings.Repeat("- a\n", maxExpandedNodes), "the file expands to more than"},
		"a repeated text": {"a: &a " + strings.Repeat("a", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 10_000) + "]", "the file expands to more than"},
		"nesting":         {"a: " + strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1), "nested deeper than 200 levels"},
		"endless nesting": {strings.Repeat("[", maxFileSize), "exceeded max depth"},
	} {
		t.Run(name, func(t *testing.T) {
			project(t, files{"values.yaml": c.text})
			refused(t, Selection{Sources: list("./chart"), Values: list("values.yaml")}, c.want)
		})
	}
}

func TestConditionsBeyondTheLimit(t *testing.T) {
	for _, text := range []string{
		"lists.range(2000000000).size() > 0",
		"lists.range(900).map(a, lists.range(900).map(b, lists.range(900))).size() > 0",
		"'aaaaaaaaaa'" + strings.Repeat(".replace('a', 'aaaaaaaaaa')", 10) + ".size() > 0",
	} {
		c, err := NewCondition(text)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := c.Holds(nil); err == nil || !strings.Contains(err.Error(), "exceed") {
			t.Errorf("%s gives the error %v", text, err)
		}
	}
}

func TestThePageHasTheLimits(t *testing.T) {
	page := strings.ReplaceAll(readPage(t, "limits.md"), ",", "")
	for _, row := range []string{
		fmt.Sprintf("| a matrix add-on scenario or values file | %d MiB |", maxFileSize>>20),
		fmt.Sprintf("| such a file with its aliases written out | %d values or %d MiB |", maxExpandedNodes, maxExpandedBytes>>20),
		fmt.Sprintf("| nesting in such a file | %d levels |", maxDepth),
		fmt.Sprintf("| the cost of one CEL condition | %d |", conditionCostLimit),
		fmt.Sprintf("| cells in a plan | %d |", maxCells),
		fmt.Sprintf("| nodes in a cluster | %d |", maxNodes),
	} {
		if !strings.Contains(page, row) {
			t.Errorf("limits.md, without its commas, lacks %s", row)
		}
	}
}
