package e2e

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/onsi/gomega"
)

func TestManualHasEveryOption(t *testing.T) {
	g := gomega.NewWithT(t)
	page, err := os.ReadFile("../docs/go.md")
	g.Expect(err).NotTo(gomega.HaveOccurred())
	var documented, actual []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([A-Z][a-z][^|]*)` \\|").FindAllStringSubmatch(string(page), -1) {
		documented = append(documented, strings.Split(row[1], "`, `")...)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Options]()) {
		actual = append(actual, field.Name)
	}
	g.Expect(documented).To(gomega.ConsistOf(actual))
}
