package disk

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/windows"
)

func hasAttribute(info fs.FileInfo, attribute uint32) bool {
	data, ok := info.Sys().(*syscall.Win32FileAttributeData)
	return ok && data.FileAttributes&attribute != 0
}

func isJunction(info fs.FileInfo) bool {
	return info.Mode()&fs.ModeIrregular != 0 && hasAttribute(info, windows.FILE_ATTRIBUTE_DIRECTORY)
}

// isPlaceholder reports whether opening the entry would download it, as from OneDrive.
func isPlaceholder(info fs.FileInfo) bool {
	return hasAttribute(info, windows.FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS)
}
