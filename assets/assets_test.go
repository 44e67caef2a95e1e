package assets

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"slices"
	"testing"
)

func decode(t *testing.T, file []byte) *image.NRGBA {
	t.Helper()
	decoded, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return decoded.(*image.NRGBA)
}

func TestLinuxIconsHaveHardEdgesAndTheirOwnOutlines(t *testing.T) {
	for icon := range Error + 1 {
		pixels := decode(t, icon.PNG()).Pix
		for other := range icon {
			differing, otherPixels := 0, decode(t, other.PNG()).Pix
			for i := 3; i < len(pixels); i += 4 {
				if pixels[i] != otherPixels[i] {
					differing++
				}
			}
			if differing*20 < len(pixels)/4 {
				t.Errorf("%v and %v differ in shape by only %d pixels", icon, other, differing)
			}
		}
		for pixel := range slices.Chunk(pixels, 4) {
			if pixel[3] != 0 && pixel[3] != 0xFF {
				t.Fatalf("%v has the half-transparent pixel %v", icon, pixel)
			}
		}
	}
}

func TestTemplatesAreBlack(t *testing.T) {
	for icon := range Error + 1 {
		for pixel := range slices.Chunk(decode(t, icon.Template()).Pix, 4) {
			if pixel[0]|pixel[1]|pixel[2] != 0 {
				t.Fatalf("%v has the colour %v", icon, pixel)
			}
		}
	}
}

func TestWindowsIconsHoldTheSizesThatTheyList(t *testing.T) {
	for icon := range Error + 1 {
		file := icon.ICO()
		var sizes []int
		for entry := range slices.Chunk(file[6:6+16*int(file[4])], 16) {
			length, offset := binary.LittleEndian.Uint32(entry[8:]), binary.LittleEndian.Uint32(entry[12:])
			if size := decode(t, file[offset:offset+length]).Rect.Dx(); size == int(entry[0]) {
				sizes = append(sizes, size)
			}
		}
		if !slices.Equal(sizes, []int{16, 20, 24, 32, 40, 48, 64}) {
			t.Errorf("%v has the sizes %v", icon, sizes)
		}
	}
}

func TestAppIcon(t *testing.T) {
	if size := decode(t, AppPNG()).Rect.Size(); size != image.Pt(256, 256) {
		t.Errorf("its size is %v", size)
	}
}
