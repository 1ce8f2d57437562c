package cluster

// MemoryLimitScript is a shell script that prints, in bytes, the lowest memory limit of its cgroup and of those above it.
// Where there is none, it prints a huge number.
const MemoryLimitScript = `{
  own=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
  cat /sys/fs/cgroup/memory/memory.stat "/sys/fs/cgroup/memory$own/memory.stat" | sed -n 's/^hierarchical_memory_limit //p'
  group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
  while [ "$group" != /sys/fs ]; do cat "$group/memory.max"; group=${group%/*}; done
  echo 9223372036854775807
} 2>/dev/null | grep -x '[0-9][0-9]*' | sort -n | head -n 1`
