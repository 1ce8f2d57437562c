package report

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"
)

// lowContrast lists the visible text whose contrast is below the 4.5 of WCAG's level AA.
const lowContrast = `(() => {
	const light = colour => colour.match(/\d+/g).slice(0, 3).map(n => n / 255)
		.map(n => n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4)
		.reduce((sum, n, i) => sum + n * [0.2126, 0.7152, 0.0722][i], 0.05)
	const behind = e => getComputedStyle(e).backgroundColor.startsWith('rgba') ? behind(e.parentElement) : getComputedStyle(e).backgroundColor
	return [...document.body.querySelectorAll('*')].filter(e => {
		const ratio = light(getComputedStyle(e).color) / light(behind(e))
		return e.textContent && Math.max(ratio, 1 / ratio) < 4.5
	}).map(e => e.outerHTML)
})()`

func TestPageInABrowser(t *testing.T) {
	b := newBrowser(t)
	kept, err := Read("testdata/v1")
	if err != nil {
		t.Fatal(err)
	}
	run := func(name string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			b.t, b.requests = t, nil
			test(t)
		})
	}
	const shown = "document.getElementById('cell-1').checkVisibility()"

	run("a cell opens and closes by keyboard", func(t *testing.T) {
		b.open(mixed(), "")
		b.want(shown, "false")
		for presses := 0; b.eval("document.activeElement.id") != "mark-1"; presses++ {
			if b.press("Tab"); presses > 30 {
				t.Fatal("Tab does not reach the cell's mark")
			}
		}
		b.want("getComputedStyle(document.activeElement).outlineStyle", "solid")
		b.press("Enter")
		b.want(shown+" + ' ' + document.activeElement.id", "true cell-1")
		b.press("Tab")
		b.want("document.activeElement.textContent", "Back to the grid")
		b.press("Enter")
		b.want("document.activeElement.id", "mark-1")
		b.eval("document.querySelectorAll('summary')[1].focus()")
		b.press("Enter")
		b.want(shown, "false")
	})
	run("a link opens a cell, which shows what was tested", func(*testing.T) {
		b.open(kept, "#cell-1")
		b.want(shown, "true")
		for _, text := range []string{"sha256:c0ffee", "sha256:1a6e", "sha256:90de", `"replicas": 2`, "admission-down", "restart", "seatrial run --addon"} {
			b.want("document.getElementById('cell-1').innerText.includes("+strconv.Quote(text)+")", "true")
		}
		b.want("[...document.querySelectorAll('#cell-1 .bar')].map(e => e.offsetWidth > 0)", "true,true,true")
	})
	run("light and dark are legible, and no verdict needs colour", func(t *testing.T) {
		var backgrounds []string
		for _, scheme := range []string{"light", "dark"} {
			b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}})
			b.open(kept, "")
			b.want(lowContrast, "")
			backgrounds = append(backgrounds, b.eval("getComputedStyle(document.body).backgroundColor"))
		}
		if backgrounds[0] == backgrounds[1] {
			t.Errorf("both are on %s", backgrounds[0])
		}
		b.open(mixed(), "")
		b.want("new Set([...document.querySelectorAll('.grid .mark')].map(e => e.innerText)).size", "7")
	})
	run("it fits a phone", func(*testing.T) {
		b.call("Emulation.setDeviceMetricsOverride", params{"width": 400, "height": 800, "deviceScaleFactor": 1, "mobile": false})
		defer b.call("Emulation.clearDeviceMetricsOverride", params{})
		b.open(kept, "#cell-1")
		b.want("document.documentElement.scrollWidth <= innerWidth", "true")
	})
	run("text stays text, and nothing is fetched", func(t *testing.T) {
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the page fetched %s", r.URL) }))
		defer server.Close()
		// The page's policy is a second guard, which would hide a hole in the first.
		b.call("Page.setBypassCSP", params{"enabled": true})
		text := `"'></style></title></code><img src=` + server.URL + ` onerror=window.ran=1><script>window.ran=1</script>`
		address := b.open(everywhere(text), "")
		b.want("window.ran + ' ' + document.querySelectorAll('img, script, [onerror]').length", "undefined 0")
		b.want("document.querySelector('.finding p').textContent", text)
		b.want("[...document.links].filter(a => a.protocol != 'file:')", "")
		if !slices.Equal(b.requests, []string{address}) {
			t.Errorf("it asked for %q", b.requests)
		}
	})
	run("of 1,000 cells only a few are laid out", func(*testing.T) {
		b.open(large(1000), "#cell-999")
		b.want("document.querySelectorAll('.grid .mark').length", "1000")
		b.want("[...document.querySelectorAll('.cell')].filter(e => e.checkVisibility()).length", strconv.Itoa(mostOpen+1))
	})
}

func BenchmarkPageLoad(b *testing.B) {
	tab := newBrowser(b)
	address := tab.open(large(1000), "")
	for b.Loop() {
		tab.load(address)
		tab.want("document.querySelectorAll('.grid .mark').length", "1000")
	}
}
