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

	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/engine/enginetest"
	"github.com/seatrial/seatrial/internal/versions"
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
	for pattern, described := range map[string]engine.Host{
		`ok cgroups v1.*\nok versions 1\.15-[\d.]+ can run.*\nok memory`:                                                                  {Memory: 8 * gib},
		`ok versions 1\.19-.*\nwarn versions 1\.15-1\.18 cannot run: .*cgroup v1.* \| use --newer-kubelet, --provider api.*\nwarn memory`: {CgroupV2: true, Memory: gib},
		`rootless(?s:.*)ok versions 1\.22-(?s:.*)warn versions 1\.19-1\.21 cannot run`:                                                    {CgroupV2: true, Rootless: true},
		`cgroups v1.*\nFAIL versions 1\.15-[\d.]+ cannot run: a rootless engine`:                                                          {Rootless: true},
		`FAIL cgroups v2, .*Delegate=yes`: {CgroupV2: true, Rootless: true},
		`ok cgroups v2`:                   {CgroupV2: true, Rootless: true, Delegated: true},
		`-- disk the engine uses /absent`: {Root: "/absent"},
	} {
		expect(t, pattern, host(engine.Engine{Host: described})...)
	}
	expect(t, `^FAIL engine permission denied`, noEngine(errors.New("permission denied"))...)
}

func TestAForeignDefaultPlatform(t *testing.T) {
	for platform, pattern := range map[string]string{"": "^ok", "linux/arm64/v8": "^ok", "linux/amd64": "^FAIL .*unset DOCKER_DEFAULT_PLATFORM"} {
		t.Setenv("DOCKER_DEFAULT_PLATFORM", platform)
		expect(t, pattern, program(engine.Engine{Program: engine.Docker, Host: engine.Host{Arch: "arm64"}}))
	}
}

func TestInotifyLimitsAreThoseOfTheEnginesKernel(t *testing.T) {
	enginetest.Install(t, map[string]string{engine.Docker: `case $* in
image*present) echo sha256:1 ;;
run*sha256:1*instances) echo 127 ;;
run*sha256:1*watches) echo 524288 ;;
*) exit 1 ;;
esac`})
	e := engine.Engine{Program: engine.Docker, Host: engine.Host{Kernel: "a virtual machine's"}}
	expect(t, `^-- inotify.*no node image.*\n$`, inotify(limitReader(t.Context(), e, []string{"absent"}))...)
	expect(t, `^warn .* is 127.*sysctl fs.inotify.max_user_instances=512\nok `,
		inotify(limitReader(t.Context(), e, []string{"absent", "present"}))...)
}

func TestATrialThatCannotBootIsAProblem(t *testing.T) {
	enginetest.Install(t, map[string]string{engine.Docker: `[ "$1" = info ] && echo '{"ServerVersion": "28"}'`})
	o := Options{CacheDir: t.TempDir(), Offline: true}
	expect(t, `^FAIL trial .*does not have the node image`, trial(t.Context(), engine.Engine{}, o, versions.Latest()))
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
