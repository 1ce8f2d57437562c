package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	longestNeedle = 128
	// shortestPart is how much must be left of a value that was cut.
	shortestPart = 10
)

// A needle is the start of one form of a secret.
type needle struct {
	text     string
	size     int       // of the whole form
	encoding *encoding // nil for text
}

// needles are grouped by their first bytes and then sorted, so neither learning
// nor searching slows down much as they grow in number.
type needles map[string][]needle

func byText(n needle, text string) int { return strings.Compare(n.text, text) }

func (ns needles) add(n needle) {
	if n.size = len(n.text); n.size < shortestSecret {
		return
	}
	n.text = n.text[:min(n.size, longestNeedle)]
	group := ns[n.text[:shortestSecret]]
	if i, known := slices.BinarySearchFunc(group, n.text, byText); known {
		group[i].size = max(group[i].size, n.size)
	} else {
		n.text = strings.Clone(n.text) // or it would keep the whole secret in memory
		ns[n.text[:shortestSecret]] = slices.Insert(group, i, n)
	}
}

// find returns the parts of text that are secrets and not spared. They may overlap.
func (ns needles) find(text string, spared func(span) bool) []span {
	var spans []span
	covered := 0
	for at := 0; len(ns) > 0 && at+shortestSecret <= len(text); at++ {
		group := ns[text[at:at+shortestSecret]]
		if group == nil {
			continue
		}
		n, size := longest(group, text[at:])
		found := span{at, at + size}
		switch {
		case size == 0 || found.end <= covered:
			continue
		case n.encoding != nil:
			found = n.encoding.widen(text, found, covered)
		case size == len(n.text) && n.size > size:
			rest, _, _ := strings.Cut(text[found.end:min(len(text), at+n.size)], "\n")
			found.end += len(rest)
		}
		for found.end < len(text) && !utf8.RuneStart(text[found.end]) {
			found.end++
		}
		if !spared(found) {
			spans, covered = append(spans, found), found.end
		}
	}
	return spans
}

// longest returns the needle that text starts with, whole or cut, and how much of it is there.
func longest(group []needle, text string) (needle, int) {
	i, _ := slices.BinarySearchFunc(group, text, byText)
	var best needle
	var size int
	for _, n := range group[max(0, i-1):min(len(group), i+1)] { // the two that have most in common with it
		if common := commonStart(n.text, text); common > size && (common == len(n.text) || n.isCut(common, text[common:])) {
			best, size = n, common
		}
	}
	for size == 0 && i > 0 { // a shorter one may be whole
		text = text[:commonStart(group[i-1].text, text)]
		var whole bool
		if i, whole = slices.BinarySearchFunc(group[:i], text, byText); whole {
			return group[i], len(text)
		}
	}
	return best, size
}

func commonStart(a, b string) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	return i
}

// isCut tells a secret that a limit ended after size bytes from ordinary text that starts like it.
func (n needle) isCut(size int, after string) bool {
	switch {
	case size < shortestPart:
		return false
	case n.encoding != nil:
		return size >= 2*shortestPart
	case strings.HasPrefix(after, "...") || strings.HasPrefix(after, "…"):
		return true
	case after != "" && isAlphanumeric(after[0]):
		return false
	}
	return isAlphanumeric(n.text[size-1]) && isAlphanumeric(n.text[size]) || looksRandom(n.text[:size])
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
