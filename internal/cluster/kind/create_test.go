package kind

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/versions"
)

// engineForCreate takes kind's Create as far as kubeadm, which fails. $CONSOLE is what the node prints.
const engineForCreate = `echo "$*" >>"$TMPDIR/calls"
case $* in
info*json*) echo '{"ServerVersion": "28", "CgroupVersion": "2"}' ;;
"network ls"*) echo 1 ;;
run*) echo "$3" >"$TMPDIR/node" ;;
ps*) cat "$TMPDIR/node" 2>/dev/null || true ;;
rm*) rm "$TMPDIR/node" ;;
logs*) [ -f "$TMPDIR/node" ] && echo "$CONSOLE" ;;
inspect*kind.role*) echo control-plane ;;
inspect*IPAddress*) echo 192.0.2.2, ;;
exec*/kind/version) echo v1.34.0 ;;
exec*"kubeadm init"*) echo the control plane is late; exit 1 ;;
exec*"cat /etc/containerd/config.toml") echo 'version = 2' ;;
esac`

func bootWith(t *testing.T, console string) (out string, err error) {
	t.Helper()
	d := fakeDocker(t, engineForCreate)
	t.Setenv("CONSOLE", console)
	d.NodeImage, d.Out = "localhost/node:{minor}", t.TempDir()
	c := &cluster.Cluster{}
	err = d.Boot(t.Context(), c, cluster.Request{Release: versions.Kubernetes{Minor: 34}})
	if err := c.Lifecycle.Delete(); err != nil || written("node") != "" {
		t.Errorf("the node %q is left: %v", written("node"), err)
	}
	return d.Out, err
}

// This fails if a new kind words its log so that beforeKubeadm no longer finds its moment.
func TestTheNodesArePreparedBeforeKubeadm(t *testing.T) {
	_, err := bootWith(t, "Reached target Multi-User System.")
	if err == nil || !strings.Contains(err.Error(), "the control plane is late") || retry.IsPermanent(err) {
		t.Fatalf("the error is %v", err)
	}
	before, _, _ := strings.Cut(written("calls"), "kubeadm init")
	if !strings.Contains(before, podPatchesFolder+"/etcd.yaml") {
		t.Errorf("kubeadm would not find its folder of patches:\n%s", before)
	}
	if !strings.Contains(before, auditPolicy) || strings.Count(written("calls"), auditPolicy) != 1 {
		t.Errorf("the audit policy was not written once, before kubeadm:\n%s", written("calls"))
	}
}

func TestANodeThatDoesNotBootLeavesItsLogAndItsCause(t *testing.T) {
	for console, cause := range map[string]string{
		"Failed to create control group inotify object: Too many open files": "fs.inotify.max_user_instances",
		"ERROR: UserNS: cpu controller needs to be delegated":                "Delegate=yes",
		"exec /usr/local/bin/entrypoint: exec format error":                  "another architecture",
		"something new": "",
	} {
		t.Run(console, func(t *testing.T) {
			out, err := bootWith(t, console)
			if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), console) || retry.IsPermanent(err) != (cause != "") {
				t.Fatalf("the error is %v", err)
			}
			logs, _ := filepath.Glob(filepath.Join(out, "nodes", "*.log"))
			if len(logs) != 1 || !strings.Contains(err.Error(), logs[0]) {
				t.Fatalf("the logs are %v, and the error is %v", logs, err)
			}
			if log, _ := os.ReadFile(logs[0]); !strings.Contains(string(log), console) {
				t.Errorf("the log is %q", log)
			}
		})
	}
}
