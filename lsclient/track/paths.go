package track

import (
	"slices"
	"strings"

	"yesman/internal/platform/paths"
)

// scratchFolders returns the conversation's own temp folder, and its parent's, which a subagent may be told to use.
func (c *conversation) scratchFolders(s *server) (folders []string) {
	for _, id := range []string{c.id, c.parentID} {
		if folder := s.ScratchFolder(s.window.Home, id); folder != "" {
			folders = append(folders, folder)
		}
	}
	return folders
}

// absolute completes the files that a model named from its workspace or its home folder.
// Where the conversation has several folders, a file could be in any of them.
func (t *Tracker) absolute(c *conversation, home string, files []string) (complete []string) {
	for _, file := range files {
		switch rest, inHome := paths.CutHome(file); {
		case strings.HasPrefix(file, "/"), paths.IsWindows(file):
			complete = append(complete, file)
		case strings.Contains(file, "://"): // It is on another system.
		case !inHome:
			for _, folder := range t.foldersOf(c) {
				complete = append(complete, paths.Clean(folder+"/"+file))
			}
		case home != "":
			complete = append(complete, paths.Clean(home+"/"+rest))
		}
	}
	return complete
}

// foldersOf returns the folders of a conversation, of its nearest ancestor that names any, or else of its window.
func (t *Tracker) foldersOf(c *conversation) []string {
	var seen []*conversation
	for at := c; at != nil && !slices.Contains(seen, at); at = t.conversations[at.parentID] {
		if len(at.folders) > 0 {
			return at.folders
		}
		seen = append(seen, at)
	}
	return windowOf(c.windows).Folders
}
