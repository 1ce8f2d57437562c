package cluster

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/seatrial/seatrial/internal/spec"
)

// A Webhook names an admission webhook as the API server's metrics do.
type Webhook struct {
	Name     string
	Mutating bool
}

// apiServer asks a real API server.
type apiServer struct{ cluster *Cluster }

func (s apiServer) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	path := "/readyz"
	if s.cluster.Minor < 16 {
		path = "/healthz"
	}
	if err := s.cluster.Client.Discovery().RESTClient().Get().AbsPath(path).Do(ctx).Error(); err != nil {
		return fmt.Errorf("the API server is not ready: %w", err)
	}
	return nil
}

const webhookMetric = "apiserver_admission_webhook_admission_duration_seconds_count"

func (s apiServer) WebhookCalls(ctx context.Context) (map[Webhook]float64, error) {
	calls := map[Webhook]float64{}
	samples, err := s.samples(ctx, webhookMetric)
	// A user's cluster may keep its metrics from the user. No webhook is then known to have been called.
	if err != nil && s.cluster.Can(spec.Disposable) {
		return nil, fmt.Errorf("read the API server's metrics: %w", err)
	}
	for _, sample := range samples {
		calls[Webhook{Name: string(sample.Metric["name"]), Mutating: sample.Metric["type"] == "admit"}] += float64(sample.Value)
	}
	return calls, nil
}

// samples reads one metric. Only its lines go to the parser, because the others run to many megabytes.
func (s apiServer) samples(ctx context.Context, metric string) (model.Vector, error) {
	body, err := s.cluster.Client.Discovery().RESTClient().Get().AbsPath("/metrics").Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	var text bytes.Buffer
	lines, prefix := bufio.NewScanner(body), []byte(metric+"{")
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		if bytes.HasPrefix(lines.Bytes(), prefix) {
			fmt.Fprintln(&text, lines.Text())
		}
	}
	if err := lines.Err(); err != nil || text.Len() == 0 {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(&text)
	if err != nil {
		return nil, err
	}
	return expfmt.ExtractSamples(&expfmt.DecodeOptions{}, families[metric])
}
