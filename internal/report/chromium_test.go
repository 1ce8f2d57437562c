package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// A browser is a tab of headless Chromium, driven by the DevTools protocol over a pair of pipes.
type browser struct {
	t        testing.TB
	commands *os.File
	replies  *os.File
	reader   *bufio.Reader
	session  string
	id       int
	loaded   bool
	// requests has the address of all that the page has asked for.
	requests []string
}

// params are a command's, which the protocol leaves to each method.
type params map[string]any

func newBrowser(t testing.TB) *browser {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CHROMIUM") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("this test needs a browser: install chromium, or set CHROMIUM to the path of Chromium or Chrome")
	}
	home := t.TempDir()
	cmd := exec.Command(program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir="+home, "--remote-debugging-pipe")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	in, commands, inErr := os.Pipe()
	replies, out, outErr := os.Pipe()
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{in, out}, &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home)
	if err := errors.Join(inErr, outErr, cmd.Start(), in.Close(), out.Close()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		// Chromium leaves when its pipe is closed.
		stop := time.AfterFunc(time.Minute, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
		defer stop.Stop()
		if err := errors.Join(commands.Close(), cmd.Wait(), replies.Close()); err != nil {
			t.Errorf("closing Chromium: %v", err)
		}
	})
	b := &browser{t: t, commands: commands, replies: replies, reader: bufio.NewReader(replies)}
	target := b.call("Target.createTarget", params{"url": "about:blank"}).TargetID
	b.session = b.call("Target.attachToTarget", params{"targetId": target, "flatten": true}).SessionID
	b.call("Page.enable", params{})
	b.call("Network.enable", params{})
	return b
}

// A result has those fields of any reply that the tests read.
type result struct {
	TargetID, SessionID string
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
}

func (b *browser) call(method string, p params) result {
	b.t.Helper()
	b.id++
	command := params{"id": b.id, "method": method, "params": p}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	data, err := json.Marshal(command)
	if err == nil {
		_, err = b.commands.Write(append(data, 0))
	}
	if err != nil {
		b.t.Fatal(err)
	}
	for {
		if id, r := b.receive(); id == b.id {
			return r
		}
	}
}

func (b *browser) receive() (id int, r result) {
	b.t.Helper()
	var message struct {
		ID     int
		Method string
		Params struct{ Request struct{ URL string } }
		Result result
		Error  json.RawMessage
	}
	deadlineErr := b.replies.SetReadDeadline(time.Now().Add(3 * time.Minute))
	data, err := b.reader.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(data[:len(data)-1], &message)
	}
	if err = errors.Join(deadlineErr, err); err != nil || message.Error != nil || message.Result.ExceptionDetails != nil {
		b.t.Fatalf("Chromium: %v %s", err, data)
	}
	b.loaded = b.loaded || message.Method == "Page.loadEventFired"
	if message.Method == "Network.requestWillBeSent" {
		b.requests = append(b.requests, message.Params.Request.URL)
	}
	return message.ID, message.Result
}

// open writes the report, loads its page from the disk and returns the page's address.
func (b *browser) open(r Report, fragment string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	if err := Write(dir, r); err != nil {
		b.t.Fatal(err)
	}
	address := "file://" + filepath.Join(dir, "index.html")
	b.load(address + fragment)
	return address
}

func (b *browser) load(address string) {
	b.t.Helper()
	b.call("Page.navigate", params{"url": address})
	for b.loaded = false; !b.loaded; {
		b.receive()
	}
}

// eval gives the value of a JavaScript expression as text, once the page has been drawn.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	script := "new Promise(done => requestAnimationFrame(() => setTimeout(done))).then(() => String(" + expression + "))"
	return b.call("Runtime.evaluate", params{"expression": script, "awaitPromise": true}).Result.Value
}

func (b *browser) want(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b *browser) press(key string) {
	b.t.Helper()
	code := map[string]byte{"Tab": '\t', "Enter": '\r'}[key]
	b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": code, "text": string(rune(code))})
	b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key, "windowsVirtualKeyCode": code})
}
