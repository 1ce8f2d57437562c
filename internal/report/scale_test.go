package report

import (
	"fmt"
	"io"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
)

// large has 20 versions and 10 scenarios of as many add-ons as make n cells. Each fifth cell fails in a way of its own.
func large(n int) Report {
	r := Report{Release: true}
	for i := range n {
		c := passed(fmt.Sprintf("addon-%03d", i/200), 15+i/10%20, fmt.Sprintf("scenario-%d", i%10))
		if i%5 == 0 {
			c.Verdict, c.Findings = diagnose.Fail, unserved().Findings
			c.Findings[0].Object = fmt.Sprintf("Deployment a/web%d", i)
		}
		c.Again, c.Evidence, c.Seconds = unserved().Again, fmt.Sprintf("cells/%d", i), 80
		c.Sources, c.Images = []Source{{Role: "addon", Name: "./chart", Digest: "sha256:1"}}, []Image{{Name: "example.com/mine", Origin: "cache"}}
		for step := range 8 {
			c.Timeline = append(c.Timeline, Span{"step", "install", float64(10 * step), 10})
		}
		r.Cells = append(r.Cells, c)
	}
	return r
}

func BenchmarkReport(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		r := large(n)
		compared, dirs := r.Against(of(r.Cells[:n/2]...)), saved(b, of(r.Cells[:n/2]...), of(r.Cells[n/2:]...))
		for _, job := range []struct {
			name string
			do   func(out string) error
		}{
			{"Merge", func(out string) error { _, err := Merge(out, dirs); return err }},
			{"Against", func(string) error { _, err := io.WriteString(io.Discard, r.Against(r).Summary()); return err }},
			{"Write", func(out string) error { return Write(out, compared) }},
			{"GitHub", func(string) error { return GitHub(compared, ".", io.Discard, "") }},
		} {
			b.Run(fmt.Sprintf("%s/%d", job.name, n), func(b *testing.B) {
				out := b.TempDir()
				b.ReportAllocs()
				for b.Loop() {
					if err := job.do(out); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
