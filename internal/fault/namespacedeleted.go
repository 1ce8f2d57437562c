package fault

import (
	"context"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() {
	register(spec.NamespaceDeleted, method{needs: []evidence.Capability{evidence.RunsPods, evidence.Disposable}, inject: deleteNamespaces})
}

var errNothingGoesStale = notApplicable("the add-on has no webhook and no APIService that could go stale")

// deleteNamespaces removes the add-on as some users do, with no uninstall. The check "deleted" says whether they go.
func deleteNamespaces(ctx context.Context, in *injection) error {
	if len(in.before.Webhooks)+len(in.before.APIServices) == 0 {
		return errNothingGoesStale
	}
	deleted, err := in.DeleteOwnNamespaces(ctx, in.before)
	if len(deleted) > 0 {
		in.begin(strings.Join(deleted, ", ") + " was deleted, and the cluster-wide objects stayed")
	}
	return err
}
