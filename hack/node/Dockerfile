# What all stand-in nodes share. build.sh adds each release's programs and images.
FROM localhost/lab/debian
ENV container=docker PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
COPY files/ /
RUN cd /lib/systemd/system && rm -f multi-user.target.wants/* local-fs.target.wants/* basic.target.wants/* \
      sysinit.target.wants/systemd-tmpfiles-setup.service /etc/systemd/system/*.wants/* \
 && echo ReadKMsg=no >>/etc/systemd/journald.conf && mkdir -p /opt/cni /etc/cni/net.d /etc/kubernetes/manifests \
 && ln -sf /lib/systemd/systemd /sbin/init && ln -s /usr/bin/containerd /usr/local/bin/ && ln -s /usr/lib/cni /opt/cni/bin \
 && systemctl enable kubelet containerd undo-mount-hacks \
 && systemctl mask systemd-binfmt sys-kernel-debug.mount sys-kernel-tracing.mount \
 && ctr oci spec | jq 'del(.process.rlimits)' >/etc/containerd/cri-base.json \
 && rm -rf /var/lib/dpkg/info /var/lib/apt /var/cache/*
STOPSIGNAL SIGRTMIN+3
