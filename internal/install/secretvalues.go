package install

import (
	"regexp"
	"strings"
)

// SecretValues lists the release's values, --set included, whose keys say that they are secret. It needs no render.
func (p *Package) SecretValues() []string {
	given, _ := values(p.Release, nil) // after a bad --set, it has the rest
	return Render{given: given}.Secrets()
}

// These match a key in lower case, with only its letters.
var (
	secretKey = regexp.MustCompile(`passw(or)?d|passphrase|pass$|pwd|token|secret|credential|creds|keys?$|keypem|keydata|keystore|dsn$|` +
		`connectionstring|dockerconfig|kubeconfig|license$|salt$|stringdata`)
	// A publicKey names or describes something, even below a secret key.
	publicKey = regexp.MustCompile(`^(use)?existing|(name|names|namespace|path|file|dir|type|kind|enabled|create|mode|policy|class|audience|issuer|ttl|` +
		`duration|seconds|algorithm|provider|image|repository|registry|tag|host|bypass|pullsecrets?|labels|annotations)$|` +
		`(topology|label|annotation|taint|public|password|token|user|username)keys?$`)
	// All below a referenceKey points to a Secret, or has a "key" that is a label's or a file's.
	referenceKey = regexp.MustCompile(`^existing.*secret$|(ref|refs|selector|affinity|tolerations|taints|matchexpressions|spreadconstraints|volumes|valuefrom)$`)
	notALetter   = regexp.MustCompile(`[^a-z]+`)
)

// secretsUnder walks a value. Secret says whether the keys above it have made it secret.
func secretsUnder(value any, secret bool) (secrets []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			if name, ok := value["name"].(string); ok && key == "value" {
				key = name // as in a list of environment variables
			}
			if word := notALetter.ReplaceAllString(strings.ToLower(key), ""); !referenceKey.MatchString(word) {
				below := secret || secretKey.MatchString(word) || value["kind"] == "Secret" && key == "data"
				secrets = append(secrets, secretsUnder(child, below && !publicKey.MatchString(word))...)
			}
		}
	case []any:
		for _, item := range value {
			secrets = append(secrets, secretsUnder(item, secret)...)
		}
	default:
		if secret {
			return spellings(value)
		}
	}
	return secrets
}
