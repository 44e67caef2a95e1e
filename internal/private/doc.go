// Package private keeps a file or a folder from every user but the current one.
package private
