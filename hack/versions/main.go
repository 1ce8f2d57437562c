// Command versions rewrites the table of Kubernetes releases from kind's release notes, which it reads
// from standard input as GitHub's API gives them. hack/refresh-versions.sh runs it.
package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

func main() {
	err := errors.New("usage: versions TABLE < RELEASES.json")
	if len(os.Args) == 2 {
		err = refresh(os.Args[1], os.Stdin, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// refresh never goes back to an older patch, and gives a new minor the settings of the row before it.
func refresh(path string, releases io.Reader, log io.Writer) error {
	published, err := newestImages(releases)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var table, changes strings.Builder
	var last image
	var settings string
	for line := range strings.Lines(string(text)) {
		ref, rest, _ := strings.Cut(strings.TrimSpace(line), "\t")
		listed := imagesIn(rowPattern, ref)
		if strings.HasPrefix(line, "#") || len(listed) == 0 {
			table.WriteString(line)
			continue
		}
		last = listed[0]
		settings = rest
		if newer, ok := published[last.minor]; ok && newer.patch >= last.patch && newer.ref != last.ref {
			last = newer
			fmt.Fprintf(&changes, "updated %s, from kind %s\n", last.ref, last.kind)
		}
		fmt.Fprintf(&table, "%s\t%s\n", last.ref, settings)
	}
	if last.ref == "" {
		return fmt.Errorf("%s has no rows", path)
	}
	for _, minor := range slices.Sorted(maps.Keys(published)) {
		if minor > last.minor+1 {
			return fmt.Errorf("the notes have an image of 1.%d but none of 1.%d, and the table takes no gap", minor, last.minor+1)
		}
		if minor > last.minor {
			last = published[minor]
			fmt.Fprintf(&changes, "added %s, from kind %s: check its settings, and that go.mod has that kind\n", last.ref, last.kind)
			fmt.Fprintf(&table, "%s\t%s\n", last.ref, settings)
		}
	}
	if err := os.WriteFile(path, []byte(table.String()), 0o644); err != nil {
		return err
	}
	_, err = io.WriteString(log, changes.String())
	return err
}
