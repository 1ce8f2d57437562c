package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/versions"
)

// One boot differs from the next by more than the two ways do, so each is timed this often.
const rounds = 3

// seconds are the times of one way's rounds.
type seconds []float64

func (s seconds) median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2] }

func (s seconds) String() string {
	return fmt.Sprintf("%.1f s (%.0f to %.0f)", s.median(), slices.Min(s), slices.Max(s))
}

// coldCell times one install cell, from the process's start to its end, in turns with the plain script.
func coldCell(ctx context.Context, release versions.Release) (cell, script seconds, err error) {
	for range rounds {
		own, err := seatrial(ctx, "cold", "--k8s", release.String(), "--scenario", "install")
		if err != nil {
			return nil, nil, err
		}
		plain, err := plainScript(ctx, release)
		if err != nil {
			return nil, nil, err
		}
		cell, script = append(cell, own.wall.Seconds()), append(script, plain.Seconds())
	}
	return cell, script, nil
}
