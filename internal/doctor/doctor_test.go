package doctor

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/seatrial/seatrial/internal/cluster"
)

// expect matches the checks, a line each, against a pattern. Exactly the warnings and problems must have a fix.
func expect(t *testing.T, pattern string, checks ...check) {
	t.Helper()
	text := ""
	for _, c := range checks {
		text += fmt.Sprintf("%s %s %s | %s\n", c.status, c.topic, c.found, c.fix)
		if (c.status == warning || c.status == problem) != (c.fix != "") {
			t.Errorf("the status and the fix do not go together: %+v", c)
		}
	}
	if !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("no match for %s in:\n%s", pattern, text)
	}
}

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestEngine(t *testing.T) {
	for pattern, host := range map[string]cluster.Host{
		`ok cgroups v1.*\nok versions 1\.15-[\d.]+ can run.*\nok memory`:                                                                  {Memory: 8 * gib},
		`ok versions 1\.19-.*\nwarn versions 1\.15-1\.18 cannot run: .*cgroup v1.* \| use --newer-kubelet, --provider api.*\nwarn memory`: {CgroupV2: true, Memory: gib},
		`rootless(?s:.*)ok versions 1\.22-(?s:.*)warn versions 1\.19-1\.21 cannot run`:                                                    {CgroupV2: true, Rootless: true},
		`cgroups v1.*\nFAIL versions 1\.15-[\d.]+ cannot run: a rootless engine`:                                                          {Rootless: true},
		`-- disk the engine uses /absent`: {Root: "/absent"},
	} {
		expect(t, pattern, engine(host, nil)...)
	}
	expect(t, `^FAIL engine permission denied`, engine(cluster.Host{}, errors.New("permission denied"))...)
}

func TestInotify(t *testing.T) {
	dir := t.TempDir()
	expect(t, `^-- inotify.*\n$`, inotify(dir)...)
	put(t, filepath.Join(dir, "max_user_instances"), "128\n")
	put(t, filepath.Join(dir, "max_user_watches"), "524288\n")
	expect(t, `^warn .* is 128.*sysctl fs.inotify.max_user_instances=512\nok `, inotify(dir)...)
}

func TestDisk(t *testing.T) {
	expect(t, `^FAIL disk 0.5 GiB.*\nwarn disk 1.0 GiB.*\nok disk 10.0 GiB`, free("it", "/", gib/2), free("it", "/", gib), free("it", "/", 10*gib))
	dir := t.TempDir()
	expect(t, `free for the cache in `+regexp.QuoteMeta(dir)+` \|`, cache(filepath.Join(dir, "not", "yet")))
	put(t, filepath.Join(dir, "file"), "")
	expect(t, `^FAIL .*SEATRIAL_CACHE`, cache(filepath.Join(dir, "file")))
}

func TestRegistry(t *testing.T) {
	for answer, pattern := range map[int]string{http.StatusOK: `^ok `, http.StatusUnauthorized: `^ok `, http.StatusForbidden: `^FAIL .*403.*HTTPS_PROXY`} {
		var connections atomic.Int32
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(answer) }))
		server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
		server.Start()
		t.Cleanup(server.Close)
		image := server.Listener.Addr().String() + "/node:{minor}"
		expect(t, `^-- registry not asked`, registry(t.Context(), Options{NodeImage: image, Offline: true}))
		if connections.Load() > 0 {
			t.Error("the registry was dialled offline")
		}
		expect(t, pattern, registry(t.Context(), Options{NodeImage: image}))
	}
	expect(t, `^FAIL .*--node-image`, registry(t.Context(), Options{NodeImage: "node:{minro}", Offline: true}))
}
