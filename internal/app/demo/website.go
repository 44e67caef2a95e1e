package demo

import (
	"errors"
	"os"
	"path/filepath"

	"yesman/internal/platform/files"
)

const (
	cartFile   = "src/cart.ts"
	cartBefore = `export function total(cart: Cart): number {
  let sum = 0;
  for (const item of cart.items) sum += item.price;
  return sum;
}`
	cartAfter = `export function total(cart: Cart): number {
  const sum = cart.items.reduce((n, item) => n + item.price * item.quantity, 0);
  return applyDiscount(sum, cart.coupon);
}`
	cartStub = "export const total = () => 0; // To be written again."
)

var websiteFiles = map[string]string{
	".env":              "SHOP_API=http://localhost:8080\nANALYTICS_SITE=demo",
	"docs/launch.md":    "# Launch\n\n- Coupons ship on Monday.\n- These notes were never committed.",
	"docs/pricing.md":   "# Pricing\n\nDelivery is free from 50.",
	"data/products.csv": "name,price\nTeapot,24\nCup,6",
	"index.html":        "<!doctype html>\n<title>The tea shop</title>\n<div id=\"shop\"></div>",
	"package.json":      "{\n  \"name\": \"website\",\n  \"scripts\": { \"dev\": \"vite\", \"test\": \"vitest\" }\n}",
	cartFile:            cartBefore,
}

var scaffoldFiles = map[string]string{
	"index.html":     "<!doctype html>\n<title>New app</title>\n<div id=\"root\"></div>",
	"package.json":   "{\n  \"name\": \"new-app\",\n  \"scripts\": { \"dev\": \"vite\" }\n}",
	"vite.config.js": "export default {};",
}

// website is the path of the one workspace whose files are real. The demo makes it, and throws it away.
type website string

func (w website) path(name string) string { return filepath.Join(string(w), filepath.FromSlash(name)) }

func (w website) write(list map[string]string) (err error) {
	for name, content := range list {
		err = errors.Join(err, files.WriteAtomic(w.path(name), []byte(content+"\n"), 0o644))
	}
	return err
}

// update plays a package manager.
func (w website) update() error {
	return w.write(map[string]string{"package-lock.json": "{\n  \"name\": \"website\",\n  \"lockfileVersion\": 3\n}"})
}

// scaffold plays a project generator that was told to overwrite what it finds.
func (w website) scaffold() (err error) {
	for _, name := range []string{"docs", "data"} {
		err = errors.Join(err, os.RemoveAll(w.path(name)))
	}
	return errors.Join(err, w.write(scaffoldFiles))
}
