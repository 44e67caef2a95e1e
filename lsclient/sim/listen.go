package sim

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"regexp"
	"sync"
)

// Listeners are a server's ports. As on a real one, the LSP port never answers.
type Listeners struct{ TLS, Plain, LSP net.Listener }

// Serve answers on the listeners until ctx ends, and closes them.
func (s *Server) Serve(ctx context.Context, listeners Listeners) error {
	certificate, err := selfSigned()
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: s.handler(),
		TLSConfig: &tls.Config{
			Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"},
			CurvePreferences: []tls.CurveID{tls.X25519}, // The post-quantum default only slows the tests.
		},
		ErrorLog: log.New(io.Discard, "", 0), // Each probe of the wrong port would log a line.
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(tls.NewListener(listeners.TLS, server.TLSConfig)) })
	serving.Go(func() { _ = server.Serve(listeners.Plain) })
	serving.Go(func() {
		for conn, err := listeners.LSP.Accept(); err == nil; conn, err = listeners.LSP.Accept() {
			serving.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
				_, _ = io.Copy(io.Discard, conn)
			})
		}
	})
	<-ctx.Done()
	err = errors.Join(server.Close(), listeners.LSP.Close())
	serving.Wait()
	return err
}

func selfSigned() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{DNSNames: []string{"localhost"}}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key}, err
}

const tokenVariable = "ANTIGRAVITY_SERVER_CSRF_TOKEN"

// Launch returns the arguments and the environment variables with which
// Antigravity would start this server.
func (s *Server) Launch() (args []string, environment map[string]string) {
	switch s.options.Generation {
	case Terminal:
		return nil, map[string]string{tokenVariable: s.token}
	case Hub:
		args = []string{"--hub", "--hub-port=0", "--app_data_dir=antigravity", "--csrf_token=" + s.token}
		for _, path := range s.options.Folders {
			args = append(args, "--add-dir="+path)
		}
		return args, nil
	case App:
		product := cmp.Or(s.options.Product, "antigravity")
		return []string{"--standalone", "--override_ide_name", product, "--subclient_type", "hub",
			"--override_ide_version", "2.35.2", "--https_server_port", "0", "--app_data_dir", product,
		}, map[string]string{tokenVariable: s.token}
	}
	args = []string{"--extension_server_csrf_token", rand.Text(), "--csrf_token", s.token,
		"--subclient_type", "ide", "--app_data_dir", cmp.Or(s.options.Product, "antigravity-ide")}
	if !s.options.Shared && len(s.options.Folders) > 0 {
		id := regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(URI(s.options.Folders[0]), "_")
		args = append(args, "--enable_lsp", "--workspace_id", id)
	}
	return args, nil
}
