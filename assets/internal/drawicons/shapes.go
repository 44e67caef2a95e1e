package main

import (
	"math"
	"slices"
)

type point struct{ x, y float64 }

// shape is the union of some polygons, all clockwise.
type shape [][]point

func join(shapes ...shape) shape { return slices.Concat(shapes...) }

func box(left, top, right, bottom float64) []point {
	return []point{{left, top}, {right, top}, {right, bottom}, {left, bottom}}
}

// arc runs clockwise between two angles, in degrees from three o'clock.
func arc(x, y, radius, from, to float64) []point {
	const degreesPerStep = 3
	steps := int(math.Ceil((to - from) / degreesPerStep))
	points := make([]point, steps+1)
	for i := range points {
		sin, cos := math.Sincos((from + (to-from)*float64(i)/float64(steps)) * math.Pi / 180)
		points[i] = point{x + radius*cos, y + radius*sin}
	}
	return points
}

func disc(x, y, radius float64) shape { return shape{arc(x, y, radius, 0, 360)} }

// rounded grows a convex, clockwise polygon by radius on every side.
func rounded(radius float64, corners ...point) shape {
	outward := func(a, b point) float64 { return math.Atan2(b.y-a.y, b.x-a.x)*180/math.Pi - 90 }
	var outline []point
	for i, corner := range corners {
		from := outward(corners[(i+len(corners)-1)%len(corners)], corner)
		to := outward(corner, corners[(i+1)%len(corners)])
		if to < from {
			to += 360
		}
		outline = append(outline, arc(corner.x, corner.y, radius, from, to)...)
	}
	return shape{outline}
}

// stroke is a line through points, with round ends and joints.
func stroke(width float64, points ...point) (line shape) {
	for i := range len(points) - 1 {
		line = append(line, rounded(width/2, points[i], points[i+1])...)
	}
	return line
}
