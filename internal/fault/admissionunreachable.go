package fault

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() {
	register(spec.AdmissionUnreachable, method{target: servesWebhook, inject: dropWebhookCalls})
}

// dropWebhookCalls makes the API server's calls hang, and has the add-on's other pods start anew under that.
func dropWebhookCalls(ctx context.Context, in *injection) error {
	hooks, workloads := servedWebhooks(in.before)
	var unblocks []func(context.Context) error
	in.heal = func(ctx context.Context) (string, error) {
		var errs []error
		for _, unblock := range unblocks {
			errs = append(errs, unblock(ctx))
		}
		return "", errors.Join(errs...)
	}
	blocked := map[string]bool{}
	var hung []string
	for _, w := range hooks {
		service, _ := in.before.Service(w.Service)
		hung = append(hung, w.Name)
		address := fmt.Sprint(service.IP, " ", w.Port)
		if blocked[address] {
			continue
		}
		blocked[address] = true
		unblock, err := in.Cluster.Block(ctx, service.IP, w.Port)
		if err != nil {
			return fmt.Errorf("block %s: %w", w.Service, err)
		}
		unblocks = append(unblocks, unblock)
		if err := proveHung(ctx, in.Cluster, service.IP, w.Port); err != nil {
			return noEffect(fmt.Errorf("%s: %w", w.Service, err))
		}
	}
	servers := refs(workloads)
	in.begin(fmt.Sprintf("the API server's calls to %s hang", strings.Join(slices.Compact(hung), ", ")), servers...)
	others := slices.DeleteFunc(replaceablePods(in.before), func(p evidence.Pod) bool { return slices.Contains(servers, p.Owner) })
	if err := in.DeletePods(ctx, others); err != nil {
		return noEffect(err)
	}
	return awaitSuccessors(ctx, in, others)
}

func proveHung(ctx context.Context, c *cluster.Cluster, ip string, port int32) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	conn, err := c.Dial(ctx, ip, port)
	if unanswered, ok := errors.AsType[*cluster.ConnectError](err); ok && unanswered.Hung {
		return nil
	}
	if err == nil {
		return errors.Join(errors.New("it still answers"), conn.Close())
	}
	return err
}

// awaitSuccessors waits until the workload of each deleted pod has started a new one, or has been refused it.
func awaitSuccessors(ctx context.Context, in *injection, deleted []evidence.Pod) error {
	var absent, refused []evidence.Ref
	_, err := in.Await(ctx, func(e *evidence.Evidence) bool {
		absent = nil
		refused = nil
		for _, w := range e.Workloads {
			lostAPod := slices.ContainsFunc(deleted, func(p evidence.Pod) bool { return p.Owner == w.Ref })
			switch {
			case !lostAPod || slices.ContainsFunc(e.PodsOf(w.Ref), started):
			case w.Refusal != "":
				refused = append(refused, w.Ref)
			default:
				absent = append(absent, w.Ref)
			}
		}
		return len(absent) == 0
	})
	if missing := slices.Concat(absent, refused); len(missing) > 0 {
		in.Omit(evidence.Omission{What: names(missing), Why: "no new pod started while the fault lasted"})
	}
	return err
}

func started(p evidence.Pod) bool {
	return slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return !c.Running.IsZero() || len(c.Exits) > 0 })
}
