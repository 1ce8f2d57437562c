package report

import (
	"fmt"
	"regexp"
	"strings"
)

var backticks = regexp.MustCompile("`+")

// details gives up to limit bytes of the text of the cells that need attention.
func details(cells []Cell, limit int) string {
	var texts, b strings.Builder
	left := 0
	for _, c := range cells {
		if c.Verdict.OK() && !c.varies() {
			continue
		}
		if text := c.Text(); texts.Len()+len(text) <= limit {
			texts.WriteString(text)
		} else {
			left++
		}
	}
	if texts.Len() > 0 {
		fence := "```"
		for _, ticks := range backticks.FindAllString(texts.String(), -1) {
			if len(ticks) >= len(fence) {
				fence = ticks + "`"
			}
		}
		fmt.Fprintf(&b, "\n## Cells that need attention\n\n%stext\n%s%s\n", fence, texts.String(), fence)
	}
	if left > 0 {
		fmt.Fprintf(&b, "\nFor %s that did not fit here, see index.html.\n", plural(left, "cell"))
	}
	return b.String()
}
