package evidence

import "time"

// A Survivor is an object from before an upgrade, as it was found afterwards.
type Survivor struct {
	Object Ref `json:"object"`
	// Error is why it cannot be read.
	Error string `json:"error,omitempty"`
	// Invalid is why its schema refuses an update that changes nothing.
	Invalid string `json:"invalid,omitempty"`
	// Gone is set where it is absent or being deleted, or another object has its name.
	Gone bool `json:"gone,omitempty"`
	// Missing lists the fields that it had before and has no longer.
	Missing []string `json:"missing,omitempty"`
}

// A Leftover is an object that is there after the uninstall and was not before the install.
type Leftover struct {
	Ref
	// NamePrefix is set where the rest of its name was generated.
	NamePrefix string `json:"namePrefix,omitempty"`
	// Role says whose it is by its name and namespace.
	Role Role `json:"role,omitempty"`
	// Account is who created it, by the audit log. ByAddon says that one of the add-on's programs runs as that account.
	Account Ref  `json:"account,omitzero"`
	ByAddon bool `json:"byAddon,omitempty"`
	// Manager is the first of its field managers.
	Manager string `json:"manager,omitempty"`
	// Custom is set for an object whose CRD was not there before the install either.
	Custom bool `json:"custom,omitempty"`
	// Keep is set where an annotation asks Helm to keep it, and Leader where one names the winner of a leader election.
	Keep   bool `json:"keep,omitempty"`
	Leader bool `json:"leader,omitempty"`
	// Issued is set for a Secret that holds a certificate on behalf of another object.
	Issued bool `json:"issued,omitempty"`
	// Expires is set for a Job that has ended, and that Kubernetes will delete.
	Expires bool `json:"expires,omitempty"`
	// StatefulSet is the one whose template a claim was made from, and Claim the one that a volume was bound to.
	StatefulSet Ref `json:"statefulSet,omitzero"`
	Claim       Ref `json:"claim,omitzero"`

	Owners     []Owner   `json:"owners,omitempty"`
	Deleted    time.Time `json:"deleted,omitzero"`
	Finalizers []string  `json:"finalizers,omitempty"`
	// Refusal is why it could not be deleted, and Conditions what the controller says of a namespace that does not go.
	Refusal    string   `json:"refusal,omitempty"`
	Conditions []string `json:"conditions,omitempty"`
}

// An Owner is one owner reference.
type Owner struct {
	Kind       string `json:"kind"`
	Controller bool   `json:"controller,omitempty"`
	// Present says that the owner is there now, and Existed that it was before the install.
	Present bool `json:"present,omitempty"`
	Existed bool `json:"existed,omitempty"`
}
