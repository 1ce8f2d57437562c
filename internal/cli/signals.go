package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoWindow is how long a repeat of the first signal counts as the same one.
// timeout(1) and some CI runners signal the process, and then its whole group.
const echoWindow = 200 * time.Millisecond

// untilInterrupted returns a context that the first signal cancels. The second ends the process.
func untilInterrupted() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		first := <-signals
		cancel()
		if onlyEchoes(first, signals) {
			fmt.Fprintln(os.Stderr, "\nseatrial: interrupted; cleaning up. Interrupt again to leave at once.")
			<-signals
		}
		fmt.Fprintln(os.Stderr, "\nseatrial: left at once. 'seatrial clean' removes what remains.")
		os.Exit(exitInfrastructure)
	}()
	return ctx
}

// UntilHangup returns a context that SIGHUP cancels, unless the process was started to ignore that, as by nohup.
// A closing terminal may send it several times, so it never counts as a second interrupt.
func UntilHangup(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// onlyEchoes waits out the echoWindow, and reports whether no other signal than the first came in it.
func onlyEchoes(first os.Signal, signals <-chan os.Signal) bool {
	over := time.After(echoWindow)
	for {
		select {
		case <-over:
			return true
		case next := <-signals:
			if next != first {
				return false
			}
		}
	}
}
