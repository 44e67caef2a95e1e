#!/bin/sh
# dpkg and rpm run this before they take the files away, and during an upgrade too.
# A package may not go through people's homes, but it can serve the one who removes it.
case $1 in
remove | 0)
	if [ -n "${SUDO_USER:-}" ]; then
		runuser -u "$SUDO_USER" -- /usr/bin/yesman connect --remove --all | grep -v 'was not connected' || true
	fi
	echo "A terminal agent that another user has connected goes on working unguarded, and warns that its hook has failed."
	;;
esac
