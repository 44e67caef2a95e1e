package page

import (
	"embed"
	"encoding/json"
	"fmt"
	"net/http"
	"path"

	"yesman/assets"
	"yesman/internal/ui/wording"
)

//go:embed web
var web embed.FS

// Package mime is not asked: on Windows it reads the registry, where other programs leave wrong types.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".png":  "image/png",
}

func handleFiles(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serveEmbedded(w, r, "index.html") })
	mux.HandleFunc("GET /web/{name}", func(w http.ResponseWriter, r *http.Request) { serveEmbedded(w, r, r.PathValue("name")) })
	mux.HandleFunc("GET /web/terms.js", serveTerms)
	handleIcon(mux, "app", assets.AppPNG())
	for state, icon := range wording.Icons {
		handleIcon(mux, string(state), icon.PNG())
	}
}

// serveTerms gives the scripts the names of the states, as a module.
func serveTerms(w http.ResponseWriter, _ *http.Request) {
	terms, err := json.Marshal(wording.All())
	if err != nil {
		fail(w, err)
		return
	}
	write(w, contentTypes[".js"], fmt.Appendf(nil, "export default %s;\n", terms))
}

func serveEmbedded(w http.ResponseWriter, r *http.Request, name string) {
	content, err := web.ReadFile("web/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	write(w, contentTypes[path.Ext(name)], content)
}

func handleIcon(mux *http.ServeMux, name string, png []byte) {
	mux.HandleFunc("GET /icons/"+name+".png", func(w http.ResponseWriter, _ *http.Request) { write(w, contentTypes[".png"], png) })
}

func write(w http.ResponseWriter, contentType string, content []byte) {
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(content) // It fails only if the browser has gone.
}
