// Package files saves a file so that a reader, or a crash, sees all of the old
// content or all of the new, and keeps a file from every user but the current one.
package files
