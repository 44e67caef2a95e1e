package paths

import "strings"

// Names gives each of some distinct folders its base name, with as many parents
// as it takes to tell it from the others and from the reserved name.
func Names(paths []string, reserved string) []string {
	names := make([]string, len(paths))
	parts := make([][]string, len(paths))
	unsettled := make([]int, len(paths))
	for i, p := range paths {
		parts[i] = strings.FieldsFunc(p, func(r rune) bool { return r == '/' || r == '\\' && IsWindows(p) })
		unsettled[i] = i
	}
	for depth := 1; len(unsettled) > 0; depth++ {
		uses := map[string]int{strings.ToLower(reserved): 1}
		for _, i := range unsettled {
			names[i] = paths[i]
			if depth <= len(parts[i]) {
				names[i] = strings.Join(parts[i][len(parts[i])-depth:], "/")
			}
			uses[strings.ToLower(names[i])]++
		}
		var clashing []int
		for _, i := range unsettled {
			if uses[strings.ToLower(names[i])] > 1 && depth <= len(parts[i]) {
				clashing = append(clashing, i)
			}
		}
		unsettled = clashing
	}
	return names
}
