package lists

import (
	"fmt"
	"reflect"
	"strconv"
	"testing"
)

func TestLists(t *testing.T) {
	numbers := []int{3, 2, 3, 4}
	even := func(n int) bool { return n%2 == 0 }
	first, found := Find(numbers, even)
	none, foundNone := Find(numbers[:1], even)
	for name, c := range map[string]struct{ got, want any }{
		"Map":            {Map(numbers, strconv.Itoa), []string{"3", "2", "3", "4"}},
		"Map of none":    {Map(nil, strconv.Itoa), []string(nil)},
		"Filter":         {Filter(numbers, even), []int{2, 4}},
		"Filter to none": {Filter(numbers[:1], even), []int(nil)},
		"Find":           {[]any{first, found}, []any{2, true}},
		"Find none":      {[]any{none, foundNone}, []any{0, false}},
		"Without":        {Without(numbers, []int{3}), []int{2, 4}},
		"Unique":         {Unique(numbers), []int{3, 2, 4}},
		"Brief":          {Brief([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
		"Brief of few":   {Brief([]string{"a", "b"}, 2), "a, b"},
		"their argument": {numbers, []int{3, 2, 3, 4}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %#v, want %#v", name, c.got, c.want)
		}
	}
}

func TestGroupByKeepsTheOrder(t *testing.T) {
	got := GroupBy([]string{"bb", "a", "aa", "c"}, func(s string) int { return len(s) })
	if fmt.Sprint(got) != "[[bb aa] [a c]]" {
		t.Errorf("got %v", got)
	}
}
