package kind

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
)

// inspectScript finds each container's processes by the ID in their cgroup. It prints their CPU time, their open files and their
// network's TCP sockets. The open files tell a container's sockets from its neighbours', and from the node's under hostNetwork.
const inspectScript = `set +e
for id; do
  echo "container $id"
  process=
  for cgroup in $(grep -lsF -e "$id" /proc/[0-9]*/cgroup); do
    read -r stat < "${cgroup%cgroup}stat" || continue
    process=${cgroup%/cgroup}
    fields=(${stat##*) })
    echo "ticks $((fields[11] + fields[12] + fields[13] + fields[14]))"
    readlink "$process"/fd/* | sed 's/^/open /'
  done
  [ -n "$process" ] && sed -n '/ 0A /s/^/tcp /p' "$process/net/tcp" "$process/net/tcp6"
done 2>/dev/null
true`

// tick is the unit of CPU time in /proc.
const tick = 10 * time.Millisecond

func (i *instance) Inspect(ctx context.Context, nodeName string, containers []string) (map[string]cluster.Processes, error) {
	k := slices.IndexFunc(i.nodes, func(n node) bool { return n.name == nodeName })
	if k < 0 {
		return nil, fmt.Errorf("the cluster has no node %s", nodeName)
	}
	out, err := i.nodes[k].script(ctx, inspectScript, containers...)
	if err != nil {
		return nil, err
	}
	found := map[string]cluster.Processes{}
	for _, section := range strings.Split("\n"+out, "\ncontainer ")[1:] {
		id, lines, _ := strings.Cut(section, "\n")
		if processes, readable := parseProcesses(lines); readable {
			found[id] = processes
		}
	}
	return found, nil
}

func parseProcesses(text string) (p cluster.Processes, readable bool) {
	open := map[string]bool{}
	for line := range strings.Lines(text) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case fields[0] == "ticks":
			ticks, _ := strconv.Atoi(fields[1]) // the script has summed it up
			p.CPU += time.Duration(ticks) * tick
		case fields[0] == "open":
			open[fields[1]] = true
		case fields[0] == "tcp" && len(fields) > 10 && open["socket:["+fields[10]+"]"]:
			if socket, ok := parseSocket(fields[2]); ok {
				p.Sockets = append(p.Sockets, socket)
			}
		}
	}
	slices.SortFunc(p.Sockets, netip.AddrPort.Compare)
	p.Sockets = slices.Compact(p.Sockets)
	return p, len(open) > 0
}

// parseSocket reads an address of /proc/net/tcp, which has each 32 bits of it as a number in the processor's byte order.
func parseSocket(text string) (netip.AddrPort, bool) {
	host, portText, _ := strings.Cut(text, ":")
	words, hostErr := hex.DecodeString(host)
	port, portErr := strconv.ParseUint(portText, 16, 16)
	if hostErr != nil || portErr != nil || len(words)%4 != 0 {
		return netip.AddrPort{}, false
	}
	for word := range slices.Chunk(words, 4) {
		binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
	}
	address, ok := netip.AddrFromSlice(words)
	return netip.AddrPortFrom(address.Unmap(), uint16(port)), ok
}
