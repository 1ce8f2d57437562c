package kind

import (
	"bufio"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
)

// followScript ends with its input, so that nothing of a run stays in a node that outlives it.
const followScript = `tail --lines=0 -F "$1" & cat <&0 >/dev/null & wait -n || true
kill $(jobs -p) 2>/dev/null`

func (i *instance) followAudit(ctx context.Context) error {
	// Before 1.22 the file appears only with its first line.
	if err := retry.For(ctx, retry.HealthTimeout, func(ctx context.Context) error {
		_, err := i.nodes[0].run(ctx, "test", "-f", auditLogPath)
		return err
	}); err != nil {
		return fmt.Errorf("the API server writes no audit log: %w", err)
	}
	log, _ := i.nodes[0].stream(i.attached, bash(followScript, auditLogPath)...) // if that fails, the log ends
	go func() {
		defer log.Close()
		i.cluster.FollowAudit(log)
	}()
	return nil
}

var failingOpen = regexp.MustCompile(`Failed calling webhook, failing open (\S+): (.*)`)

// FailedOpen reads the API server's log, since nothing else tells.
// See https://github.com/kubernetes/apiserver/blob/v0.37.2/pkg/admission/plugin/webhook/validating/dispatcher.go
func (i *instance) FailedOpen(ctx context.Context, since time.Time) (map[string]string, error) {
	options := &corev1.PodLogOptions{SinceTime: &metav1.Time{Time: since}}
	log, err := i.cluster.Client.CoreV1().Pods(metav1.NamespaceSystem).GetLogs("kube-apiserver-"+i.nodes[0].name, options).Stream(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the API server's log: %w", err)
	}
	defer log.Close()
	failures := map[string]string{}
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, 4<<20)
	for lines.Scan() {
		if match := failingOpen.FindStringSubmatch(lines.Text()); match != nil {
			failures[match[1]] = match[2]
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("read the API server's log: %w", err)
	}
	return failures, nil
}

// Block goes by the address before translation, which leaves the kubelet's probes of the same pods alone.
func (i *instance) Block(ctx context.Context, ip string, port int32) (unblock func(context.Context) error, err error) {
	program := "iptables"
	if strings.Contains(ip, ":") {
		program = "ip6tables"
	}
	change := func(ctx context.Context, action string) error {
		_, err := i.nodes[0].run(ctx, program, "--wait", action, "OUTPUT", "--protocol", "tcp", "--match", "conntrack",
			"--ctorigdst", ip, "--ctorigdstport", strconv.Itoa(int(port)), "--jump", "DROP")
		return err
	}
	return func(ctx context.Context) error { return change(ctx, "--delete") }, change(ctx, "--insert")
}

const killAPIServer = `pid=$(pgrep --exact kube-apiserver); kill -KILL $pid; while [ -d /proc/$pid ]; do sleep 0.1; done`

func (i *instance) RestartAPIServer(ctx context.Context) error {
	// The kubelet would hold back the next restart, and so lengthen another cell's outage.
	i.cluster.MarkDirty()
	ctx, cancel := context.WithTimeout(ctx, retry.HealthTimeout)
	defer cancel()
	if _, err := i.nodes[0].script(ctx, killAPIServer); err != nil {
		return err
	}
	return retry.Until(ctx, i.cluster.Ping)
}
