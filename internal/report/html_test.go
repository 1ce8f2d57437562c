package report

import (
	"regexp"
	"strings"
	"testing"
)

func TestPage(t *testing.T) {
	text := rendered(t, writeHTML, mixed())
	for _, want := range []string{
		"<title>Seatrial: Failed</title>", "prefers-color-scheme: dark", ">✗ fail</a>",
		`style="margin-left:50.0%;width:50.0%"`, `href="./cells/a%20b/"`, unserved().Again,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	for _, link := range regexp.MustCompile(`href="#([^"]*)"`).FindAllStringSubmatch(text, -1) {
		if n := strings.Count(text, ` id="`+link[1]+`"`); n != 1 {
			t.Errorf("%s has %d targets", link[0], n)
		}
	}
	if found := regexp.MustCompile(`<script|<link|src=|url\(|https?:|ZgotmplZ`).FindString(text); found != "" {
		t.Errorf("the page holds %s", found)
	}
}

func TestPageKeepsTextAsText(t *testing.T) {
	text := rendered(t, writeHTML, everywhere(`javascript:x"><script>alert(1)</script>`))
	for _, live := range []string{"<script", `x">`, `href="javascript`} {
		if strings.Contains(text, live) {
			t.Errorf("the page holds %s", live)
		}
	}
	if !strings.Contains(text, "&lt;script&gt;alert(1)") {
		t.Error("the text is lost")
	}
}

func TestEvidenceLinksStayInTheFolder(t *testing.T) {
	for _, path := range []string{"", "../x", "/etc", "//example.com"} {
		if link := folderLink(path); link != "" {
			t.Errorf("%q links to %s", path, link)
		}
	}
}
