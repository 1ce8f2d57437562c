package main

import v1 "github.com/google/go-containerregistry/pkg/v1"

var (
	debianPackages = []string{
		"busybox-static", "haproxy", "nats-server", "prometheus-alertmanager", "prometheus-blackbox-exporter",
		"prometheus-node-exporter", "prometheus-pushgateway", "redis-tools", "tini",
	}
	// Debian's Prometheus has no Kubernetes discovery.
	condaPackages = []string{
		"argocd-cli=3.4.3", "coredns=1.8.4", "oauth2-proxy=7.15.1", "prometheus=2.34.0", "traefik=3.7.1", "valkey-server=9.1.0", "vault=1.21.2",
	}
)

const (
	busybox = "debian/usr/bin/busybox"
	nobody  = "65534"
)

// baseFiles are in every image: the loader, a shell with its tools, and the users that charts run as.
func baseFiles(applets []string) files {
	links := map[string]string{}
	for _, applet := range applets {
		links["bin/"+applet] = "busybox"
	}
	delete(links, "bin/busybox")
	return files{
		programs: map[string]string{"bin/busybox": busybox, "lib64/ld-linux-x86-64.so.2": "debian/" + libraries + "/ld-linux-x86-64.so.2"},
		texts: map[string]string{
			"etc/passwd": "root:x:0:0::/root:/bin/sh\nvault:x:100:1000::/home/vault:/bin/sh\n" +
				"argocd:x:999:999::/home/argocd:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n",
			"etc/group": "root:x:0:\nnogroup:x:65534:\n",
		},
		links:   links,
		folders: []string{"tmp"},
	}
}

// program is an image whose entry point is one program that needs no library.
func program(from, user string, tags ...string) image {
	return image{
		tags:   tags,
		config: v1.Config{Entrypoint: []string{"/bin/program"}, User: user},
		files:  files{copies: map[string]string{"bin/program": from}},
	}
}

// images has the tags that the charts of the profile fleet ask for.
var images = map[string]image{
	"coredns":      program("conda/bin/coredns", "", "coredns/coredns:1.13.1"),
	"oauth2-proxy": program("conda/bin/oauth2-proxy", "65532", "quay.io/oauth2-proxy/oauth2-proxy:v7.15.1"),
	"prometheus":   program("conda/bin/prometheus", nobody, "quay.io/prometheus/prometheus:v2.41.0"),
	"traefik":      program("conda/bin/traefik", "", "traefik:v3.7.1"),

	"alertmanager": {
		tags:   []string{"quay.io/prometheus/alertmanager:v0.25.0", "quay.io/prometheus/alertmanager:v0.34.0"},
		config: v1.Config{Entrypoint: []string{"alertmanager"}, User: nobody},
		files: files{
			programs: map[string]string{"bin/alertmanager": "debian/usr/bin/prometheus-alertmanager"},
			copies: map[string]string{
				"usr/share/prometheus/alertmanager/default.tmpl": "debian/usr/share/prometheus/alertmanager/default.tmpl",
				"usr/share/prometheus/alertmanager/email.tmpl":   "debian/usr/share/prometheus/alertmanager/email.tmpl",
			},
			// The chart probes this page, which Debian leaves out.
			texts: map[string]string{"usr/share/prometheus/alertmanager/ui/index.html": "no user interface\n"},
		},
	},
	"argocd": {
		tags: []string{"quay.io/argoproj/argocd:v3.4.3"},
		config: v1.Config{
			Entrypoint: []string{"tini", "--"}, User: "999", WorkingDir: "/home/argocd", Env: []string{"ARGOCD_GPG_ENABLED=false", "USER=argocd"},
		},
		files: files{
			copies: map[string]string{"usr/local/bin/argocd": "conda/bin/argocd"},
			programs: map[string]string{
				"usr/bin/tini": "debian/usr/bin/tini-static",
				"bin/cp":       "debian/usr/bin/cp", // for --update=none
			},
			links: map[string]string{
				"usr/local/bin/argocd-application-controller":    "argocd",
				"usr/local/bin/argocd-applicationset-controller": "argocd",
				"usr/local/bin/argocd-notifications":             "argocd",
				"usr/local/bin/argocd-repo-server":               "argocd",
				"usr/local/bin/argocd-server":                    "argocd",
			},
			folders: []string{"home/argocd"},
		},
	},
	"blackbox-exporter": {
		tags:   []string{"quay.io/prometheus/blackbox-exporter:v0.28.0"},
		config: v1.Config{Entrypoint: []string{"blackbox_exporter"}},
		files:  files{programs: map[string]string{"bin/blackbox_exporter": "debian/usr/bin/prometheus-blackbox-exporter"}},
	},
	"busybox": {tags: []string{"busybox:latest"}, config: v1.Config{Cmd: []string{"sh"}}},
	// Argo CD's own program runs in this image. It wants to find Dex, but starts it only once it is configured.
	"dex": {
		tags:   []string{"ghcr.io/dexidp/dex:v2.45.1"},
		config: v1.Config{User: "1001"},
		files:  files{texts: map[string]string{"usr/local/bin/dex": "#!/bin/sh\necho 'no package has Dex' >&2\nexit 1\n"}},
	},
	"haproxy": {
		tags:   []string{"haproxytech/haproxy-alpine:3.3.10"},
		config: v1.Config{Entrypoint: []string{"haproxy", "-W", "-db"}, StopSignal: "SIGUSR1"},
		files:  files{programs: map[string]string{"usr/local/bin/haproxy": "debian/usr/sbin/haproxy"}},
	},
	"nats": {
		tags:   []string{"nats:2.10.26-alpine"},
		config: v1.Config{Entrypoint: []string{"nats-server"}},
		files:  files{programs: map[string]string{"usr/local/bin/nats-server": "debian/usr/sbin/nats-server"}},
	},
	"node-exporter": {
		tags: []string{"quay.io/prometheus/node-exporter:v1.5.0", "quay.io/prometheus/node-exporter:v1.12.1"},
		// Only Debian turns this collector on.
		config: v1.Config{Entrypoint: []string{"node_exporter", "--no-collector.systemd"}, User: nobody},
		files:  files{programs: map[string]string{"bin/node_exporter": "debian/usr/bin/prometheus-node-exporter"}},
	},
	"pushgateway": {
		tags:   []string{"prom/pushgateway:v1.5.1", "quay.io/prometheus/pushgateway:v1.11.3"},
		config: v1.Config{Entrypoint: []string{"pushgateway"}, User: nobody},
		files: files{
			programs: map[string]string{"bin/pushgateway": "debian/usr/bin/prometheus-pushgateway"},
			copies: map[string]string{
				"usr/share/prometheus/pushgateway/template.html": "debian/usr/share/prometheus/pushgateway/template.html",
			},
			folders: []string{"var/lib/prometheus"},
		},
	},
	"redis": {
		tags:   []string{"ecr-public.aws.com/docker/library/redis:8.2.3-alpine"},
		config: v1.Config{Entrypoint: []string{"redis-server"}, WorkingDir: "/data"},
		// It is one program, which goes by the name that it is called.
		files: files{programs: map[string]string{"usr/local/bin/redis-server": "debian/usr/bin/redis-check-rdb"}, folders: []string{"data"}},
	},
	"valkey": {
		tags:   []string{"valkey/valkey:9.1.0"},
		config: v1.Config{WorkingDir: "/data"},
		files: files{
			programs: map[string]string{
				"usr/local/bin/valkey-server": "conda/bin/valkey-server",
				"usr/local/bin/valkey-cli":    "conda/bin/valkey-cli",
			},
			folders: []string{"data"},
		},
	},
	"vault": {
		tags: []string{"hashicorp/vault:1.21.2"},
		files: files{
			copies:  map[string]string{"bin/vault": "conda/bin/vault"},
			texts:   map[string]string{"usr/local/bin/docker-entrypoint.sh": "#!/bin/sh\nexec \"$@\"\n"},
			folders: []string{"home/vault"},
		},
	},
}
