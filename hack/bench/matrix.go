package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// A saved run counts only beside those of the same program and selection.
type saved struct {
	Of  string
	Run run
}

func (b bench) matrixPart(name string, args ...string) part {
	return part{name, func(ctx context.Context) error {
		binary, err := os.ReadFile(program)
		if err != nil {
			return err
		}
		of := fmt.Sprintf("%x %s %s", sha256.Sum256(binary), b.k8s, b.scenarios)
		r, err := b.sample(ctx, name, args...)
		if err != nil {
			return err
		}
		fmt.Printf("%d cells %s\n", len(r.Cells), r)
		r.stages()
		text, err := json.Marshal(saved{of, r})
		if err := errors.Join(err, os.WriteFile(filepath.Join(results, name+".json"), text, 0o644)); err != nil {
			return err
		}
		b.printRatio(of)
		return nil
	}}
}

// printRatio compares the two ways, once all their parts have run.
func (b bench) printRatio(of string) {
	var usual, fresh run
	for i, p := range b.matrixParts() {
		var s saved
		text, _ := os.ReadFile(filepath.Join(results, p.name+".json")) // without it, decoding fails
		switch {
		case json.Unmarshal(text, &s) != nil || s.Of != of:
			fmt.Printf("The ratio waits for the part %s.\n", p.name)
			return
		case i == 0:
			usual = s.Run
		default:
			fresh = fresh.plus(s.Run)
		}
	}
	fmt.Printf("\ndefault,              %d cells %s\n", len(usual.Cells), usual)
	usual.stages()
	fmt.Printf("--fresh --parallel 1, %d cells %s\n", len(fresh.Cells), fresh)
	fresh.stages()
	fmt.Printf("ratio %.2f (goal: 5)\n", fresh.Seconds/usual.Seconds)
}
