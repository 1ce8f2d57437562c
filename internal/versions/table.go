package versions

import (
	_ "embed" // for the table
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed releases.tsv
var tableText string

var (
	imagePattern = regexp.MustCompile(`^[^:]+:(v1\.(\d+)\.\d+)(@sha256:[0-9a-f]{64})?$`)
	table        = mustReadTable()
)

// All returns every release, oldest first.
func All() []Kubernetes { return slices.Clone(table) }

// Latest returns the newest release.
func Latest() Kubernetes { return table[len(table)-1] }

// Of returns the release of a minor. One after the table is its first release, with the newest row's settings.
func Of(minor int) Kubernetes {
	if at := slices.IndexFunc(table, func(r Kubernetes) bool { return r.Minor == minor }); at >= 0 {
		return table[at]
	}
	r := Latest()
	r.Minor = minor
	return r.at("v" + r.String() + ".0")
}

func mustReadTable() []Kubernetes {
	releases, err := readTable(tableText)
	if err != nil {
		panic("releases.tsv: " + err.Error())
	}
	return releases
}

func readTable(text string) ([]Kubernetes, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = '\t'
	reader.Comment = '#'
	reader.FieldsPerRecord = 5
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	var releases []Kubernetes
	for i, row := range rows {
		release, err := readRow(row[0], row[1], row[2], row[3], row[4])
		if err != nil {
			return nil, err
		}
		if i > 0 && release.Minor != releases[i-1].Minor+1 {
			return nil, fmt.Errorf("%s does not follow %s", release, releases[i-1])
		}
		releases = append(releases, release)
	}
	return releases, nil
}

func readRow(image, mirror, cgroup, kubelet, kubeadm string) (Kubernetes, error) {
	match := imagePattern.FindStringSubmatch(image)
	switch {
	case match == nil:
		return Kubernetes{}, fmt.Errorf("%s is not NAME:VERSION or NAME:VERSION@DIGEST", image)
	case mirror != "legacy" && mirror != "hosts":
		return Kubernetes{}, fmt.Errorf("mirror is legacy or hosts, not %s", mirror)
	case cgroup != "v1" && cgroup != "root" && cgroup != "any":
		return Kubernetes{}, fmt.Errorf("cgroup is v1, root or any, not %s", cgroup)
	}
	minor, err := strconv.Atoi(match[2])
	return Kubernetes{
		Minor: minor, Version: match[1], Image: image,
		LegacyMirror: mirror == "legacy", NeedsCgroupV1: cgroup == "v1", NeedsRoot: cgroup != "any",
		KubeletPatch: strings.TrimPrefix(kubelet, "-"), KubeadmPatch: strings.TrimPrefix(kubeadm, "-"),
	}, err
}
