// Bench measures Seatrial against its goals. `make bench` runs it from the repository's root, and docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// A bench is what all parts share.
type bench struct {
	k8s, images string
	// out has a folder for each input, and one for each report.
	out string
	// peak is the most resident memory that Seatrial's own process has had, in bytes.
	peak uint64
}

type part struct {
	name string
	run  func(*bench, context.Context) error
}

var parts = []part{
	{"charts", (*bench).charts}, {"defects", (*bench).defects}, {"gitops", (*bench).gitops},
	{"explore", (*bench).explore}, {"go", (*bench).goAPI},
}

func main() {
	var b bench
	flag.StringVar(&b.k8s, "k8s", "1.34", "the Kubernetes `VERSION`")
	flag.StringVar(&b.images, "images", "bin/images", "the `DIR` of the fixtures' images")
	flag.StringVar(&b.out, "out", "bin/bench-out", "the `DIR` for inputs, reports and logs")
	names := flag.String("part", "", "the `PARTS` to run, with commas between them; all by default")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, strings.FieldsFunc(*names, func(r rune) bool { return r == ',' }))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			return fmt.Errorf("there is no part %q: see docs/performance.md", name)
		}
	}
	var errs []error
	for _, p := range parts {
		if ctx.Err() != nil || len(names) > 0 && !slices.Contains(names, p.name) {
			continue
		}
		if err := p.run(b, ctx); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", p.name, err))
		}
	}
	const mostMB = 300
	goal(b.peak < mostMB*1e6, "memory: Seatrial's process peaked at %d MB (goal: under %d MB)", b.peak/1e6, mostMB)
	return errors.Join(errs...)
}

// goal prints a figure, and whether it meets its goal.
func goal(met bool, format string, args ...any) {
	word := "MISSED"
	if met {
		word = "met"
	}
	fmt.Printf("%-7s%s\n", word, fmt.Sprintf(format, args...))
}

// detail prints a figure that has no goal.
func detail(format string, args ...any) { fmt.Printf("%7s%s\n", "", fmt.Sprintf(format, args...)) }
