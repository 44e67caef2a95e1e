package main

import (
	"image"
	"image/color"

	"golang.org/x/image/vector"
)

// design is a body, shaded from top to bottom, with a mark on it.
type design struct {
	body, mark             shape
	top, bottom, markColor color.NRGBA
	margin                 float64
}

func (d design) inset(margin float64) design {
	d.margin = margin
	return d
}

func (d design) render(size int) *image.NRGBA {
	return d.paint(size, func(y int, body, mark uint8) color.NRGBA {
		pixel := mix(mix(d.top, d.bottom, uint8(y*0xFF/(size-1))), d.markColor, mark)
		pixel.A = body
		return pixel
	})
}

// stencil draws the body in one colour, with the mark cut out.
func (d design) stencil(size int, pixel color.NRGBA) *image.NRGBA {
	return d.paint(size, func(_ int, body, mark uint8) color.NRGBA {
		pixel.A = body - min(body, mark)
		return pixel
	})
}

func (d design) paint(size int, pixel func(y int, body, mark uint8) color.NRGBA) *image.NRGBA {
	body, mark := d.coverage(d.body, size), d.coverage(d.mark, size)
	icon := image.NewNRGBA(image.Rect(0, 0, size, size))
	for i := range body {
		if body[i] > 0 {
			icon.SetNRGBA(i%size, i/size, pixel(i/size, body[i], mark[i]))
		}
	}
	return icon
}

// coverage says how much of each pixel s covers. It counts samples, because
// the rasterizer adds up the edges of polygons that overlap.
func (d design) coverage(s shape, size int) []uint8 {
	const samples = 8
	fine := size * samples
	scale := float64(fine) / (grid + 2*d.margin)
	place := func(p point) (x, y float32) {
		return float32((p.x + d.margin) * scale), float32((p.y + d.margin) * scale)
	}
	rasterizer := vector.NewRasterizer(fine, fine)
	for _, polygon := range s {
		rasterizer.MoveTo(place(polygon[0]))
		for _, p := range polygon[1:] {
			rasterizer.LineTo(place(p))
		}
		rasterizer.ClosePath()
	}
	mask := image.NewAlpha(rasterizer.Bounds())
	rasterizer.Draw(mask, mask.Rect, image.Opaque, image.Point{})

	covered := make([]uint8, size*size)
	for i, alpha := range mask.Pix {
		covered[i/fine/samples*size+i%fine/samples] += alpha / 0x80
	}
	for i, count := range covered {
		covered[i] = uint8(int(count) * 0xFF / (samples * samples))
	}
	return covered
}

// hardened makes every pixel opaque or clear.
func hardened(icon *image.NRGBA) *image.NRGBA {
	for i := 0; i < len(icon.Pix); i += 4 {
		if pixel := icon.Pix[i : i+4]; pixel[3] >= 0x80 {
			pixel[3] = 0xFF
		} else {
			clear(pixel)
		}
	}
	return icon
}

func mix(a, b color.NRGBA, share uint8) color.NRGBA {
	channel := func(a, b uint8) uint8 { return uint8((int(a)*int(0xFF-share) + int(b)*int(share)) / 0xFF) }
	return color.NRGBA{R: channel(a.R, b.R), G: channel(a.G, b.G), B: channel(a.B, b.B), A: 0xFF}
}
