// Package agents tests the built program with the real terminal agents, on Linux. Run it with "make test-agents".
//
// Each test runs in a seal of its own, made by bubblewrap: no network but loopback, no process or
// variable from outside, the system's programs read-only, and a throwaway home. In there it plays
// both the model and the person, while the agent, YesMan and its hook are the real ones.
//
// The tests are skipped unless YESMAN_TEST_AGENTS names a folder, in which the agents are installed
// once. YESMAN_TEST_PROGRAM names the program. With YESMAN_TEST_AGENTS_NEWEST set, the newest
// versions take the place of the pinned ones.
package agents
