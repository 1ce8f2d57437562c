package run

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/internal/spec"
)

// unsafeInName matches what a word of a folder's name cannot hold. That includes _, which joins the words.
var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9.-]+`)

// cellFolder names the folder of a cell's evidence, such as "mine_ha_1.34_install".
func cellFolder(k spec.Key) string {
	words := append(strings.SplitN(k.Addon, "/", 2), k.Kubernetes, k.Scenario)
	for _, qualifier := range k.Qualifiers() {
		words = append(words, strings.Replace(qualifier, " ", "-", 1))
	}
	return folderName(words...)
}

// folderName joins words into a name that no other words have, even where the file system ignores case.
// It depends on nothing else, so that the folders of separate runs can be merged.
func folderName(words ...string) string {
	const longest = 160
	safe, exact := make([]string, len(words)), true
	for i, word := range words {
		safe[i] = unsafeInName.ReplaceAllString(word, "_")
		exact = exact && safe[i] == strings.ToLower(word) && !strings.Contains(word, "_")
	}
	name := strings.Join(safe, "_")
	if exact && len(name) <= longest {
		return name
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return fmt.Sprintf("%s_%x", name[:min(len(name), longest)], sum[:4])
}
