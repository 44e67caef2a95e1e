// Package lspb is generated from antigravity.proto by "make generate".
package lspb
