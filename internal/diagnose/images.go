package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// missingImages finds images that cannot be had, whether or not a pod has asked for them yet.
func missingImages(j *judgement) {
	for _, image := range j.Images {
		if image.Missing != "" {
			j.unavailable(image)
		}
	}
	for _, p := range j.Pods {
		for _, c := range p.Containers {
			j.notPulled(p, c)
		}
	}
}

// unavailable reports an image on each document and pod that names it.
func (j *judgement) unavailable(image evidence.Image) {
	f := Finding{
		Cause: cause.ImageMissing, Message: fmt.Sprintf("Its image %s cannot be pulled.", image.Name),
		Evidence: []Line{{"image", image.Missing}},
		Details:  []string{image.Name},
		Hint:     "publish the image or correct its name; for a build of your own, pass --image or --images",
	}
	for _, d := range j.Latest().Documents {
		if slices.Contains(d.Images, image.Name) && !d.Test() {
			f.Object = d.Ref
			f.about = []evidence.Ref{d.Ref}
			j.add(f.in(d))
		}
	}
	for _, p := range j.Pods {
		uses := slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return c.Image == image.Name })
		if uses && p.Live() && p.Role != evidence.RoleCluster && p.Role != evidence.RoleTest {
			f.Object = p.Owner
			f.about = []evidence.Ref{p.Owner}
			f.unfit = true
			j.add(f)
		}
	}
}

// notPulled reports an image that the kubelet may not pull, or that a registry refused it.
func (j *judgement) notPulled(p evidence.Pod, c evidence.Container) {
	f := Finding{Cause: cause.ImageMissing, Object: p.Owner, Details: []string{c.Image}, about: []evidence.Ref{p.Owner}, unfit: true}
	switch failure := j.pullFailure(p, c); {
	case p.Live() && p.Role == evidence.RoleAddon && strings.HasPrefix(c.Waiting, "ErrImageNeverPull"):
		f.Message = fmt.Sprintf("Its image %s is not on the node, and its pull policy is Never.", c.Image)
		f.Evidence = state(p)
		f.Hint = "use the pull policy IfNotPresent: Seatrial serves --image and --images through a registry"
	case refusedPull.MatchString(failure) && p.Role != evidence.RoleTest:
		f.Message = fmt.Sprintf("Its image %s cannot be pulled.", c.Image)
		f.Evidence = []Line{{"event", failure}}
		f.Hint = "push the image to a registry that the cluster can pull from, or correct its name"
	default:
		return
	}
	j.add(f)
}

var refusedPull = regexp.MustCompile(`(?i)not found|manifest unknown|denied|unauthorized|forbidden|no match for platform`)

// pullFailure says why a node that pulls without Seatrial's mirror has not got a container's image.
func (j *judgement) pullFailure(p evidence.Pod, c evidence.Container) string {
	failed := strings.HasPrefix(c.Waiting, "ErrImagePull") || strings.HasPrefix(c.Waiting, "ImagePullBackOff")
	underTest := p.Live() && p.Role != evidence.RoleCluster
	if !failed || !underTest || j.Can(spec.PullsFromMirror) {
		return ""
	}
	start := fmt.Sprintf("Failed to pull image %q", c.Image)
	e := j.lastEvent(p.Ref, func(e evidence.Event) bool { return strings.HasPrefix(e.Message, start) })
	return cmp.Or(e.Message, c.Waiting)
}
