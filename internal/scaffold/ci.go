package scaffold

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

//go:embed github.tmpl gitlab.tmpl
var ciTemplates embed.FS

// Systems are the CI systems that workflows can be written for.
var Systems = []string{"github", "gitlab"}

// Profiles are those of a first matrix: the default, which has no name, and then the others.
var Profiles = []string{"", "nightly", "release"}

// jobTime is what a shard should take. The templates allow it four times as long.
const jobTime = 30 * time.Minute

// A CI describes the workflows to write.
type CI struct {
	// System is one of Systems, and Revision the tag or commit of Seatrial that the workflows use.
	System, Revision string
	// Matrix is the matrix's file, and Cells has the cells of those of the Profiles that it has.
	Matrix string
	Cells  map[string][]spec.Cell
}

// A workflow is what the templates read.
type workflow struct {
	Name, Title, Profile, Revision, JobTime string
	// Args select the profile's cells.
	Args   string
	Shards int
	// Image is the name that the build of Dockerfile is served under. It is empty if nothing is built.
	Image, Dockerfile string
}

// Write writes the workflows into the repository that holds the matrix, or none if one exists.
// It returns their paths, and what the user has to check or do.
func (ci CI) Write(ctx context.Context, fetcher *source.Fetcher) (paths, notes []string, err error) {
	matrix, err := filepath.Abs(ci.Matrix)
	if err != nil {
		return nil, nil, err
	}
	root := repositoryOf(matrix)
	common := workflow{Revision: ci.Revision, JobTime: strings.TrimSuffix(jobTime.String(), "0s")}
	if file, _ := filepath.Rel(root, matrix); file != spec.DefaultMatrix {
		common.Args = "-f " + shellescape.Quote(file)
	}
	for _, file := range []string{"Dockerfile", "Containerfile", "build/Dockerfile", "docker/Dockerfile"} {
		if spec.Holds(root, file) {
			common.Dockerfile = file
			common.Image = builtImage(ctx, fetcher, ci.Cells[""], filepath.Base(root))
			break
		}
	}
	if common.Image != "" {
		notes = append(notes, fmt.Sprintf("They build %s, and test it in the place of %s. Change that if it is another image.",
			common.Dockerfile, common.Image))
	}
	files := map[string]page{}
	workflows := ci.workflows(common)
	switch file := ".gitlab-ci.yml"; {
	case ci.System == "github":
		for _, w := range workflows {
			files[".github/workflows/seatrial-"+w.Name+".yaml"] = page{w, nil}
		}
	case spec.Holds(root, file):
		files[".gitlab/seatrial.yml"] = page{common, workflows}
		notes = append(notes, "Add this to "+file+": include: [{local: .gitlab/seatrial.yml}]")
	default:
		files[file] = page{common, workflows}
	}
	paths, err = ci.create(root, files)
	return paths, notes, err
}

// A page is the data of one file. GitLab has all workflows in one.
type page struct {
	workflow
	Workflows []workflow
}

func (ci CI) workflows(common workflow) (all []workflow) {
	const mostInParallel = 200 // GitLab's limit
	for _, profile := range Profiles {
		cells, ok := ci.Cells[profile]
		if !ok {
			continue
		}
		w := common
		w.Profile = profile
		w.Name = cmp.Or(profile, map[string]string{"github": "pull-request", "gitlab": "merge-request"}[ci.System])
		w.Title = strings.ReplaceAll(w.Name, "-", " ")
		w.Shards = min(JobsFor(cells, Runner, jobTime), mostInParallel)
		if profile != "" {
			w.Args = strings.TrimSpace(w.Args + " --profile " + profile)
		}
		if slices.ContainsFunc(cells, func(c spec.Cell) bool { return c.NotApplicable == "" && c.Shape.Boots(c.Kubernetes).NeedsCgroupV1 }) {
			w.Args = strings.TrimSpace(w.Args + " --newer-kubelet") // Hosted runners have cgroup v2.
		}
		all = append(all, w)
	}
	return all
}

func (ci CI) create(root string, files map[string]page) (paths []string, err error) {
	t, err := template.New(ci.System+".tmpl").Delims("[[", "]]").ParseFS(ciTemplates, ci.System+".tmpl")
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(files))
	if i := slices.IndexFunc(names, func(name string) bool { return spec.Holds(root, name) }); i >= 0 {
		return nil, fmt.Errorf("%s exists, and no workflow was written: remove it to start again", filepath.Join(root, names[i]))
	}
	for _, name := range names {
		var text strings.Builder
		path := filepath.Join(root, name)
		if err := cmp.Or(t.Execute(&text, files[name]), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
			return paths, err
		}
		if err := create(path, text.String()); err != nil {
			return paths, err
		}
		paths = append(paths, name)
	}
	return paths, nil
}

// repositoryOf returns the top of the checkout that holds a file, or else the working directory if that does.
func repositoryOf(file string) string {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if spec.Holds(dir, ".git") {
			return dir
		}
	}
	if dir, err := os.Getwd(); err == nil && spec.Within(file, dir) {
		return dir
	}
	return filepath.Dir(file)
}

// builtImage guesses which of the add-ons' images the repository builds: one that the matrix replaces,
// or else the first that is named after the repository or an add-on, or else the first of all.
func builtImage(ctx context.Context, fetcher *source.Fetcher, cells []spec.Cell, repository string) string {
	var images []string
	names := []string{repository}
	seen := map[string]bool{}
	for _, c := range cells {
		if replaced := slices.Sorted(maps.Keys(c.Images)); replaced != nil {
			return replaced[0]
		}
		release := c.Current()
		if seen[release.Name] {
			continue
		}
		seen[release.Name] = true
		names = append(names, release.Name)
		if pkg, err := installers.Open(ctx, fetcher, release); err == nil { // A run says why it cannot be read.
			for _, ref := range pkg.Images(ctx, c.Kubernetes.Version) {
				images = append(images, tag.ReplaceAllString(ref, ""))
			}
		}
	}
	for _, matches := range []func(image, name string) bool{strings.HasSuffix, strings.Contains} {
		for _, name := range names {
			if i := slices.IndexFunc(images, func(image string) bool { return matches("/"+image, "/"+name) }); i >= 0 {
				return images[i]
			}
		}
	}
	return cmp.Or(images...)
}

// Runner is the pace that is assumed of a hosted runner: that of two cores, less a third for its downloads.
var Runner = spec.Pace{AtOnce: 4}

// JobsFor returns how many runners get through the cells in about the target time.
// Each gets at least one cell, and few enough versions for their node images to fit on its disk.
func JobsFor(cells []spec.Cell, pace spec.Pace, target time.Duration) int {
	const mostVersions, manyJobs = 8, 200
	most := spec.Applicable(cells)
	count := max(1, min(int((pace.Estimate(cells)+target-1)/target), most))
	crowded := func(shard []spec.Cell) bool { return len(spec.VersionsOf(shard)) > mostVersions }
	for count < min(most, manyJobs) && slices.ContainsFunc(spec.Shards(cells, count), crowded) {
		count++
	}
	return count
}
