package cluster

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Webhook names an admission webhook as the API server's metrics do.
type Webhook struct {
	Name     string
	Mutating bool
}

var (
	webhookCount = regexp.MustCompile(`^apiserver_admission_webhook_admission_duration_seconds_count\{.*\bname="([^"]+)".*\btype="(\w+)".*\} (\S+)`)
	failingOpen  = regexp.MustCompile(`Failed calling webhook, failing open (\S+): (.*)`)
)

// WebhookCalls says how often the API server has called each webhook. An accepted request alone does not show that it did.
func (c *Cluster) WebhookCalls(ctx context.Context) (map[Webhook]float64, error) {
	calls := map[Webhook]float64{}
	metrics, err := c.Client.Discovery().RESTClient().Get().AbsPath("/metrics").Stream(ctx)
	if err == nil {
		err = scan(metrics, "apiserver_admission_webhook", webhookCount, func(match []string) {
			count, _ := strconv.ParseFloat(match[3], 64) // a counter is a number
			calls[Webhook{Name: match[1], Mutating: match[2] == "admit"}] += count
		})
	}
	// A user's cluster may keep them from the user. No webhook is then known to have been called.
	if err != nil && !c.Borrowed {
		return nil, fmt.Errorf("read the API server's metrics: %w", err)
	}
	return calls, nil
}

// FailedOpen maps each webhook whose failure the API server has ignored since a time to that failure. Only its log tells.
func (c *Cluster) FailedOpen(ctx context.Context, since time.Time) (map[string]string, error) {
	failures := map[string]string{}
	options := &corev1.PodLogOptions{SinceTime: &metav1.Time{Time: since}}
	log, err := c.Client.CoreV1().Pods(metav1.NamespaceSystem).GetLogs("kube-apiserver-"+c.nodes[0].String(), options).Stream(ctx)
	if err == nil {
		err = scan(log, "failing open", failingOpen, func(match []string) { failures[match[1]] = match[2] })
	}
	if err != nil {
		return nil, fmt.Errorf("read the API server's log: %w", err)
	}
	return failures, nil
}

func scan(text io.ReadCloser, marker string, pattern *regexp.Regexp, found func(match []string)) error {
	defer text.Close()
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 4<<20)
	for lines.Scan() {
		if line := lines.Text(); strings.Contains(line, marker) {
			if match := pattern.FindStringSubmatch(line); match != nil {
				found(match)
			}
		}
	}
	return lines.Err()
}
