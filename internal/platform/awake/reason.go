//go:build !darwin

package awake

// reason is what the system shows in its list of such requests.
const reason = "An agent is working"
