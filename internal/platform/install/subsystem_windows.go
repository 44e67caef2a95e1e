package install

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"errors"
	"slices"
)

// Places in a Windows program, from the PE format's specification.
const (
	signaturePointer = 0x3c
	// subsystemOffset counts from the signature, past the file header and into the optional one.
	subsystemOffset = 4 + 20 + 68
)

// bothSubsystems returns a program as one that has a console, and as one that
// has none. They differ in one field of the header, which is all that Go's
// -H=windowsgui sets.
func bothSubsystems(program []byte) (console, windowless []byte, err error) {
	signature := len(program)
	if len(program) >= signaturePointer+4 {
		signature = int(binary.LittleEndian.Uint32(program[signaturePointer:]))
	}
	field := signature + subsystemOffset
	if field+2 > len(program) || !bytes.HasPrefix(program[signature:], []byte("PE\x00\x00")) {
		return nil, nil, errors.New("it is not a Windows program")
	}
	console, windowless = slices.Clone(program), slices.Clone(program)
	binary.LittleEndian.PutUint16(console[field:], pe.IMAGE_SUBSYSTEM_WINDOWS_CUI)
	binary.LittleEndian.PutUint16(windowless[field:], pe.IMAGE_SUBSYSTEM_WINDOWS_GUI)
	return console, windowless, nil
}

// sameBuild reports whether two programs have one subsystem and the same constants,
// which include the version and the commit. Their build ids and signatures may differ.
func sameBuild(a, b []byte) bool {
	subsystemA, constantsA := identity(a)
	subsystemB, constantsB := identity(b)
	return constantsA != nil && subsystemA == subsystemB && bytes.Equal(constantsA, constantsB)
}

func identity(program []byte) (subsystem uint16, constants []byte) {
	file, err := pe.NewFile(bytes.NewReader(program))
	if err != nil {
		return 0, nil
	}
	header, is64Bit := file.OptionalHeader.(*pe.OptionalHeader64)
	section := file.Section(".rdata")
	if !is64Bit || section == nil {
		return 0, nil
	}
	constants, _ = section.Data()
	return header.Subsystem, constants
}
