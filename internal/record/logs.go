package record

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/evidence"
)

// Limits on what is kept of one run of a container.
const (
	maxLogLines = 5000
	maxLogBytes = 1 << 20
)

// CollectLogs reads the log of each container of the add-on, the smoke workload and the tests, and of its run before.
func (r *Recorder) CollectLogs(ctx context.Context) {
	var pods []*object
	r.mu.Lock()
	for _, o := range r.objects {
		if role := r.top(o).role; o.pod != nil && !o.gone && role != evidence.RoleCluster && role != evidence.RoleProbe {
			pods = append(pods, o)
		}
	}
	r.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(4)
	for _, o := range pods {
		group.Go(func() error { r.collect(ctx, o); return nil })
	}
	_ = group.Wait() // collect has no errors
}

// AddLog keeps a log that is no container's.
func (r *Recorder) AddLog(name, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.logs[name] = text
}

// collect keeps what it has of a log that can no longer be read.
func (r *Recorder) collect(ctx context.Context, o *object) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	r.mu.Lock()
	containers := slices.Clone(o.pod.Containers)
	r.mu.Unlock()
	for i, c := range containers {
		for _, previous := range []bool{false, true} {
			if previous && len(c.Exits) == 0 {
				continue
			}
			raw, err := r.cluster.Client.CoreV1().Pods(o.ref.Namespace).GetLogs(o.ref.Name, &corev1.PodLogOptions{
				Container: c.Name, Previous: previous, TailLines: ptr.To[int64](maxLogLines), LimitBytes: ptr.To[int64](maxLogBytes),
			}).DoRaw(ctx)
			text := string(raw)
			if len(text) >= maxLogBytes {
				text = text[:strings.LastIndexByte(text, '\n')+1] // half a line could hold half a secret
			}
			if err != nil || text == "" || strings.HasPrefix(text, "unable to retrieve container logs") {
				continue
			}
			name := o.ref.Namespace + "_" + o.ref.Name + "_" + c.Name
			r.mu.Lock()
			if previous {
				r.logs[name+".previous.log"] = text
				o.pod.Containers[i].PreviousLog = excerpt(text)
			} else {
				r.logs[name+".log"] = text
				o.pod.Containers[i].Log = excerpt(text)
			}
			r.mu.Unlock()
		}
	}
}

var (
	fatalLine = regexp.MustCompile(`^(?:panic: |fatal error: |F\d{4} |Exception in thread)`)
	errorLine = regexp.MustCompile(`^E\d{4} |(?i)\b(?:error|fatal|failed)\b`)
)

// excerpt picks the lines that tell most: those up to a fatal one, which a stack trace would bury,
// or else the last errors and the end.
func excerpt(log string) []string {
	lines := strings.Split(strings.TrimRight(log, "\n"), "\n")
	if i := slices.IndexFunc(lines, fatalLine.MatchString); i >= 0 {
		return lines[max(0, i-2) : i+1]
	}
	end := max(0, len(lines)-3)
	complaints := slices.DeleteFunc(slices.Clone(lines[:end]), func(line string) bool { return !errorLine.MatchString(line) })
	return slices.Concat(complaints[max(0, len(complaints)-2):], lines[end:])
}
