#!/bin/sh
# dpkg and rpm run this after they take the files away, and during an upgrade too.
case $1 in
remove | 0)
	echo "YesMan's settings and history stay, and so do its checkpoints, which are copies of your workspaces' files."
	echo "To delete those copies, each user removes ~/.local/state/yesman/checkpoints."
	;;
esac
