package evidence

// A Listing is how the release under test differs from its entry in a Helm repository's index.
type Listing struct {
	Release Ref
	// Absent is the failure to download an archive that the index lists and the server lacks.
	Absent string
	// Unlisted is the failure to find the version in a repository that has others.
	Unlisted string
	// Source names a chart whose archive has the digest Digest, where the index says IndexDigest.
	Source, Digest, IndexDigest string
}
