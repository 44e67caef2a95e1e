package page

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience bounds a wait for something that should happen at once.
const patience = 30 * time.Second

func findChromium(t *testing.T) string {
	t.Helper()
	// On GitHub's runners chromium has no usable sandbox, so google-chrome comes first.
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "no chromium, chromium-browser or google-chrome on PATH"
	if os.Getenv("CI") != "" && runtime.GOOS == "linux" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// startChromium starts a headless browser with an empty profile, which ends with the test.
func startChromium(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU, chromedp.WindowSize(1280, 1400),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // As root it does not start otherwise.
	)
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(browser); err != nil {
		t.Fatalf("cannot start Chromium: %v", err)
	}
	return browser
}

// tab is the page, open in the browser.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// openTab fails the test if the page throws or breaks its own content policy.
func openTab(browser context.Context, t *testing.T, f *fixture) tab {
	t.Helper()
	return openTabAt(browser, t, f.address)
}

func openTabAt(browser context.Context, t *testing.T, address string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil { // The first call's context is the tab's lifetime, so it has no timeout.
		t.Fatal(err)
	}
	b := tab{t, ctx}
	b.do(chromedp.Navigate(address))
	b.eval(`window.faults = [];
		for (const type of ["error", "unhandledrejection", "securitypolicyviolation"])
			addEventListener(type, (e) => faults.push(String(e.message ?? e.reason ?? e.violatedDirective)))`)
	t.Cleanup(func() {
		if faults := b.eval(`window.faults?.join("\n") ?? ""`); faults != "" {
			t.Errorf("the page's script failed: %s", faults)
		}
	})
	b.waitFor(`document.body.dataset.state`)
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// eval returns the value of a script's last statement, as text.
func (b tab) eval(script string) string {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string]("Promise.resolve(eval("+strconv.Quote(script)+")).then(String)", chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return value
}

func (b tab) want(script, want string) {
	b.t.Helper()
	if got := b.eval(script); got != want {
		b.t.Errorf("%s\n got %q\nwant %q", script, got, want)
	}
}

func (b tab) waitFor(condition string) {
	b.t.Helper()
	met := b.eval(fmt.Sprintf(`new Promise((done) => {
		const end = Date.now() + %d;
		const look = () => (%s) ? done(true) : Date.now() > end ? done(false) : setTimeout(look, 10);
		look();
	})`, patience.Milliseconds()/2, condition))
	if met != "true" {
		b.t.Fatalf("never came true: %s\nthe page reads:\n%s", condition, b.eval(`document.body.innerText`))
	}
}

func query(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

// texts is a script for the texts of all the matching elements, joined by |.
func texts(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join("|")`, selector)
}

// waitText waits until the element is drawn and its text holds want.
func (b tab) waitText(selector, want string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("%[1]s?.checkVisibility() && %[1]s.innerText.includes(%q)", query(selector), want))
}

func (b tab) waitTexts(selector, want string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("%s === %q", texts(selector), want))
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.waitFor(query(selector) + " && !" + query(".unsteady"))
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// press sends each character with its key, as a keyboard does. chromedp.KeyEvent
// sends it apart, and so types a shortcut's letter although the page has prevented that.
func (b tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}

func (b tab) choose(name, label string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`const select = %s;
		select.value = [...select.options].find((option) => option.text === %q).value;
		select.dispatchEvent(new Event("input", { bubbles: true }))`, query("select[name='"+name+"']"), label))
}

// doubleClick clicks twice at the element's place, as a mouse does.
func (b tab) doubleClick(selector string) {
	b.t.Helper()
	b.waitFor(query(selector) + " && !" + query(".unsteady"))
	b.eval(query(selector) + `.scrollIntoView({ block: "nearest" })`)
	x, y := b.number(box(selector)+".x")+10, b.number(box(selector)+".y")+10
	b.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

func box(selector string) string { return query(selector) + ".getBoundingClientRect()" }

func (b tab) number(script string) float64 {
	b.t.Helper()
	value, err := strconv.ParseFloat(b.eval(script), 64)
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return value
}

func (b tab) waitCount(selector string, n int) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, n))
}

func (b tab) show(view string) {
	b.t.Helper()
	b.click("nav a[href='#" + view + "']")
	b.waitFor(fmt.Sprintf("document.body.dataset.shown === %q", view))
}

func (b tab) resize(width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height))
}

// hurryLongTimers makes the page's timers of five seconds or more run out in three,
// which is still more than lies between two beats.
func (b tab) hurryLongTimers() {
	b.t.Helper()
	b.eval(`const slow = setTimeout; window.setTimeout = (run, ms, ...rest) => slow(run, ms >= 5000 && ms < 10000 ? 3000 : ms, ...rest)`)
}

func (b tab) wantFocus(selector string) {
	b.t.Helper()
	b.want("document.activeElement === "+query(selector), "true")
}

func card(id string) string { return ".card[data-id=" + id + "]" }
