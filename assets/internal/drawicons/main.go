// Drawicons writes YesMan's icons into the folder that it is given. The drawings are in designs.go.
package main

import (
	"image/color"
	"log"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: drawicons FOLDER")
	}
	for name, content := range drawFiles() {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func drawFiles() map[string][]byte {
	files := map[string][]byte{
		"app.png":  encodePNG(app.render(256)),
		"app.ico":  encodeICO(app, 16, 24, 32, 48, 64, 256),
		"app.icns": encodeICNS(app.inset(macMargin)),
	}
	for name, icon := range trayIcons {
		// Panels scale the large Linux icon down, which smooths its hard edge again.
		files["tray-"+name+".png"] = encodePNG(hardened(icon.render(96)))
		files["tray-"+name+".ico"] = encodeICO(icon, 16, 20, 24, 32, 40, 48, 64)
		files["tray-"+name+"-template.png"] = encodePNG(icon.stencil(32, color.NRGBA{A: 0xFF}))
	}
	return files
}
