package main

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"log"
)

func encodePNG(icon image.Image) []byte {
	var out bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&out, icon); err != nil {
		log.Fatal(err)
	}
	return out.Bytes()
}

// encodeICO makes a Windows icon: a header, an entry a size, then the images as PNG.
func encodeICO(d design, sizes ...int) []byte {
	const headerSize, entrySize = 6, 16
	directory := []byte{0, 0, 1, 0, byte(len(sizes)), 0}
	var images []byte
	for _, size := range sizes {
		encoded := encodePNG(d.render(size))
		// Width and height (256 is written as 0), no palette, one plane, 32 bits a pixel.
		directory = append(directory, byte(size), byte(size), 0, 0, 1, 0, 32, 0)
		directory = binary.LittleEndian.AppendUint32(directory, uint32(len(encoded)))
		directory = binary.LittleEndian.AppendUint32(directory, uint32(headerSize+entrySize*len(sizes)+len(images)))
		images = append(images, encoded...)
	}
	return append(directory, images...)
}

// encodeICNS makes a macOS icon: a chunk that holds a chunk of PNG for each size.
func encodeICNS(d design) []byte {
	chunk := func(kind string, content []byte) []byte {
		return append(binary.BigEndian.AppendUint32([]byte(kind), uint32(8+len(content))), content...)
	}
	var images []byte
	for _, entry := range []struct {
		kind string
		size int
	}{{"ic11", 32}, {"ic12", 64}, {"ic07", 128}, {"ic08", 256}, {"ic13", 256}, {"ic09", 512}, {"ic14", 512}} {
		images = append(images, chunk(entry.kind, encodePNG(d.render(entry.size)))...)
	}
	return chunk("icns", images)
}
