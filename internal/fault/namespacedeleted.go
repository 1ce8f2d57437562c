package fault

import (
	"context"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() { register(spec.NamespaceDeleted, method{target: extendsAPI, inject: deleteNamespaces}) }

// extendsAPI also holds once the namespace is deleted, since the add-on then had what could go stale.
func extendsAPI(e *evidence.Evidence) error {
	if len(e.Webhooks)+len(e.APIServices) == 0 && !e.After(spec.NamespaceDeleted) {
		return notApplicable("the add-on has no webhook and no APIService that could go stale")
	}
	return nil
}

// deleteNamespaces removes the add-on as some users do, with no uninstall. The check "deleted" says whether they go.
func deleteNamespaces(ctx context.Context, in *injection) error {
	deleted, err := in.DeleteOwnNamespaces(ctx, in.before)
	if len(deleted) > 0 {
		in.begin(strings.Join(deleted, ", ") + " was deleted, and the cluster-wide objects stayed")
	}
	return err
}
