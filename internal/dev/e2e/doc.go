// Package e2e tests the built program as a person uses it: against simulated
// servers in processes of their own and, on Linux, a private desktop session.
// It has only tests; start reading at scenario in main_test.go.
//
// The program is built once, without the race detector, as systray races with
// itself. To test another build, such as a package's, name it:
//
//	YESMAN_TEST_PROGRAM=/usr/bin/yesman go test ./internal/dev/e2e
package e2e
