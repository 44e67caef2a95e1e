// Package install sets YesMan up for one Windows user, with no administrator.
// Start at install_windows.go. Other systems use internal/dev/packaging/install.sh.
package install
