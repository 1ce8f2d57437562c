package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/scenario/replay"
	"github.com/seatrial/seatrial/internal/spec"
)

// unsafeInName matches what a word of a folder's name cannot hold. That includes _, which joins the words.
var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9.-]+`)

// cellFolder names the folder of a cell's evidence, such as "mine_ha_1.34_install".
func cellFolder(k spec.Key) string {
	words := append(strings.SplitN(k.Addon, "/", 2), k.Kubernetes, k.Scenario)
	for _, qualifier := range k.Qualifiers() {
		words = append(words, strings.Replace(qualifier, " ", "-", 1))
	}
	return folderName(words...)
}

// folderName joins words into a name that no other words have, even where the file system ignores case.
// It depends on nothing else, so that the folders of separate runs can be merged.
func folderName(words ...string) string {
	const longest = 160
	safe, exact := make([]string, len(words)), true
	for i, word := range words {
		safe[i] = unsafeInName.ReplaceAllString(word, "_")
		exact = exact && safe[i] == strings.ToLower(word) && !strings.Contains(word, "_")
	}
	name := strings.Join(safe, "_")
	if exact && len(name) <= longest {
		return name
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return fmt.Sprintf("%s_%x", name[:min(len(name), longest)], sum[:4])
}

// execute runs a program, adds what it has shown to the cell's outcome, and writes its evidence.
// With SEATRIAL_RECORD set, it leaves a recording there too.
func (r *cellRun) execute(ctx context.Context, program scenario.Program, live *scenario.Live) error {
	dir := r.dir
	if program.Without != "" {
		dir = filepath.Join(dir, folderName("without-"+program.Without))
	}
	x := scenario.Execution{Program: program, Source: live, Observer: r}
	if r.onOpened != nil {
		if opened, ok := x.Open(ctx); ok {
			r.onOpened(r, live, opened)
		}
	}
	if os.Getenv("SEATRIAL_RECORD") == "" {
		return r.save(ctx, dir, live, x.Run(ctx))
	}
	recorder := replay.Record(live)
	x.Source = recorder
	unsaved := r.save(ctx, dir, live, x.Run(ctx))
	archive, unrecorded := recorder.Archive(r.cell.Scenario.Steps, r.redactor.JSON)
	return cmp.Or(unsaved, unrecorded, os.WriteFile(filepath.Join(dir, "recording.txtar"), archive, 0o644))
}

// save adds what a program has shown to the cell's outcome, and writes its evidence.
func (r *cellRun) save(ctx context.Context, dir string, live *scenario.Live, result scenario.Result) error {
	r.outcome = r.outcome.Then(result.Outcome)
	r.fail(r.checkBuild(ctx, live.Trial, result))
	r.noteCluster(live.Trial.Cluster)
	r.noteImages(live.Images())
	now := live.Evidence(ctx, false)
	for _, f := range now.Faults {
		r.span("fault", string(f.Kind), f.Start, cmp.Or(f.End, now.Now))
	}
	for _, p := range now.Pods {
		for _, c := range p.Containers {
			for _, exit := range c.Exits {
				if p.Role == evidence.RoleAddon && !exit.Finished.Before(r.start.Truncate(time.Second)) {
					r.span("restart", p.Name+" "+c.Name, exit.Finished, exit.Finished)
				}
			}
		}
	}
	return r.redactor.Write(dir, live.Record(cmp.Or(result.Judged, now)))
}
