package config

// nearest returns the candidate that the fewest edits make of word, and whether
// they are few enough for a slip of the hand.
func nearest(word string, candidates []string) (best string, isClose bool) {
	const longest = 100 // bounds the work; no key or value comes near it
	word = word[:min(len(word), longest)]
	fewest := 0
	for _, candidate := range candidates {
		if edits := editDistance(word, candidate); best == "" || edits < fewest {
			best, fewest = candidate, edits
		}
	}
	return best, fewest <= max(len(best), len(word))/2
}

// editDistance is the Levenshtein distance in bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
