// Package cause names the causes that a finding can have, ranks them, and explains each.
package cause

// The package is at fault.
const (
	InvalidDocument     = "invalid-document"
	ManifestAPIUnserved = "manifest-api-unserved"
	FieldRejected       = "field-rejected"
	VersionConstraint   = "version-constraint"
	MissingPrerequisite = "missing-prerequisite"
	TooLarge            = "too-large"
	ImageMissing        = "image-missing"
	RenderUnstable      = "render-unstable"
	NeverInSync         = "never-in-sync"
	HardcodedName       = "hardcoded-name"
	DanglingReference   = "dangling-reference"
	ValueIgnored        = "value-ignored"
	InstallFailed       = "install-failed"
)

// The running add-on is at fault.
const (
	Crashloop          = "crashloop"
	Restarted          = "restarted"
	OutOfMemory        = "out-of-memory"
	NotReady           = "not-ready"
	ResourceNotReady   = "resource-not-ready"
	ReconcileLoop      = "reconcile-loop"
	NeverRan           = "never-ran"
	ReadyTooEarly      = "ready-too-early"
	Unschedulable      = "unschedulable"
	ExpectationUnmet   = "expectation-unmet"
	RuntimeAPIUnserved = "runtime-api-unserved"
	APIDeprecated      = "api-deprecated"
	RBACDenied         = "rbac-denied"
	PolicyRejected     = "policy-rejected"
	TestFailed         = "test-failed"
	CheckFailed        = "check-failed"
)

// One of the add-on's extension points is at fault.
const (
	WebhookBlocksUnrelated = "webhook-blocks-unrelated"
	WebhookBlocksItself    = "webhook-blocks-itself"
	WebhookUnreachable     = "webhook-unreachable"
	WebhookCertificate     = "webhook-certificate"
	APIServiceUnavailable  = "apiservice-unavailable"
	DanglingService        = "dangling-service"
	ServiceUnreachable     = "service-unreachable"
)

// The add-on's life cycle is at fault.
const (
	StaleConfig       = "stale-config"
	StateDiffers      = "state-differs"
	Leftover          = "leftover"
	UninstallStuck    = "uninstall-stuck"
	UpgradeRejected   = "upgrade-rejected"
	UpgradeDataLost   = "upgrade-data-lost"
	UpgradeOutage     = "upgrade-outage"
	CRDNotUpgraded    = "crd-not-upgraded"
	CRDBreakingChange = "crd-breaking-change"
)
