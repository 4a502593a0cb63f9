package render

import (
	"strconv"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const shownTip = `[...document.querySelectorAll(".tip")].find((tip) => tip.checkVisibility({visibilityProperty: true}))?.textContent`

func testChartKeys(b *tab) {
	b.open("trends.html")
	b.await(allUpgraded)
	b.do(chromedp.Focus(chromedp.CSS(".rate .plot")), chromedp.KeyEvent(kb.ArrowLeft+kb.ArrowLeft))
	b.await(shownTip + `?.includes("2026-W14")`)
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await(`location.pathname.endsWith("2026-W14.html")`)
}

func testChartTaps(b *tab) {
	b.do(chromedp.EmulateViewport(390, 720, chromedp.EmulateTouch))
	b.open("trends.html")
	b.await(allUpgraded)
	tap := func() {
		at := func(sum string) float64 {
			n, err := strconv.ParseFloat(b.text(`((plot) => {
				plot.scrollIntoView({block: "center"});
				const box = plot.getBoundingClientRect();
				const [x, y] = echarts.getInstanceByDom(plot).convertToPixel({gridIndex: 0}, [2, 10]);
				return `+sum+`;
			})(document.querySelector(".stack .live > div"))`), 64)
			must(b.t, err)
			return n
		}
		for _, event := range []input.DispatchTouchEventParams{
			{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: at("box.left + x"), Y: at("box.top + y")}}},
			{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
		} {
			_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, event)
			must(b.t, err)
		}
	}
	tap()
	b.await(shownTip + `?.includes("Tap again") && location.pathname.endsWith("trends.html")`)
	tap()
	b.await(`location.pathname.endsWith("2026-W12.html")`)
}

func testChartZoom(b *tab) {
	b.open("trends.html")
	b.await(allUpgraded)
	const zooms = `[...document.querySelectorAll(":is(.rate, .stack) .live > div")].map((plot) => echarts.getInstanceByDom(plot).getOption().dataZoom[0])`
	b.await(zooms + `.every((zoom) => zoom?.start === 0)`)
	b.do(chromedp.Focus(chromedp.CSS(".rate .plot")), chromedp.KeyEvent("+"))
	b.await(zooms + `.some((zoom) => zoom.start > 0)`)
}
