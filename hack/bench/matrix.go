package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// With a cluster each, this many scenarios take about 10 minutes.
const scenariosPerPart = 8

// matrixParts run the same cells by default and, a few at a time, with a cluster each.
func (b bench) matrixParts() []part {
	parts := []part{b.matrixPart("matrix", "--k8s", b.k8s, "--scenario", b.scenarios)}
	for _, release := range b.releases {
		for some := range slices.Chunk(strings.Split(b.scenarios, ","), scenariosPerPart) {
			parts = append(parts, b.matrixPart(fmt.Sprint("fresh-", len(parts)),
				"--k8s", release.String(), "--scenario", strings.Join(some, ","), "--fresh", "--parallel", "1"))
		}
	}
	return parts
}

func (b bench) matrixPart(name string, args ...string) part {
	return part{name, func(ctx context.Context) error {
		r, err := b.sample(ctx, name, args...)
		if err != nil {
			return err
		}
		fmt.Printf("%d cells %s\n", len(r.Cells), r)
		r.stages()
		if err := b.save(name, r); err != nil {
			return err
		}
		b.printRatio()
		return nil
	}}
}

// printRatio compares the two ways, once all their parts have run.
func (b bench) printRatio() {
	var usual, fresh run
	for i, p := range b.matrixParts() {
		switch r, ok := b.load(p.name); {
		case !ok:
			fmt.Printf("The ratio waits for the part %s.\n", p.name)
			return
		case i == 0:
			usual = r
		default:
			fresh = fresh.plus(r)
		}
	}
	fmt.Printf("\ndefault,              %d cells %s\n", len(usual.Cells), usual)
	usual.stages()
	fmt.Printf("--fresh --parallel 1, %d cells %s\n", len(fresh.Cells), fresh)
	fresh.stages()
	fmt.Printf("ratio %.2f (goal: 5)\n", fresh.Seconds/usual.Seconds)
}
