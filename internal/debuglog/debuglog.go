// Package debuglog carries the log of -v in a context, so that no logger of the process has to change.
package debuglog

import (
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/go-logr/logr"

	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
)

// clientLevel is klog's level 2. Above that, client-go logs the start and the end of each watch, and at last whole bodies.
const clientLevel = slog.Level(-2)

type key struct{}

type sink struct {
	to     io.Writer
	logger *slog.Logger
}

// Start returns a context whose log goes to w if on is set, and otherwise nowhere. That holds for client-go's lines too.
func Start(ctx context.Context, on bool, w io.Writer) context.Context {
	if !on {
		return logr.NewContext(ctx, logr.Discard())
	}
	return with(ctx, w, new(redact.Redactor))
}

// ForCell returns a context whose lines name a cell, and lose the secrets that its redactor knows by then.
func ForCell(ctx context.Context, name string, redactor *redact.Redactor) context.Context {
	if s, on := ctx.Value(key{}).(sink); on {
		return with(ctx, s.to, redactor, slog.String("cell", name))
	}
	return ctx
}

// From returns the logger of a context.
func From(ctx context.Context) *slog.Logger {
	if s, on := ctx.Value(key{}).(sink); on {
		return s.logger
	}
	return slog.New(slog.DiscardHandler)
}

func with(ctx context.Context, w io.Writer, redactor *redact.Redactor, attrs ...slog.Attr) context.Context {
	// Each value is redacted before the handler quotes it, which could spell a secret in a way that is not known.
	clean := func(_ []string, a slog.Attr) slog.Attr {
		switch a.Value.Kind() {
		case slog.KindTime:
			return slog.String(a.Key, a.Value.Time().Format(time.TimeOnly+".000"))
		case slog.KindString, slog.KindAny:
			return slog.String(a.Key, report.Plain(redactor.Text(a.Value.String())))
		default:
			return a
		}
	}
	handler := func(level slog.Level) slog.Handler {
		return slog.NewTextHandler(w, &slog.HandlerOptions{Level: level, ReplaceAttr: clean}).WithAttrs(attrs)
	}
	ctx = logr.NewContext(ctx, logr.FromSlogHandler(handler(clientLevel)).WithValues("from", "client-go"))
	return context.WithValue(ctx, key{}, sink{w, slog.New(handler(slog.LevelDebug))})
}
