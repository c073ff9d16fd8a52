package cell

import "regexp"

// IsMissing reports whether a cell stands for no value in a column of any kind.
func IsMissing(cell string) bool {
	switch cell {
	case "", "-", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "None", "NaN", "nan", "NAN", "-nan", `\N`:
		return true
	}
	return false
}

// gapWord matches what programs write for a missing number: NaN as C runtimes print it, dashes, and a few words.
var gapWord = regexp.MustCompile(`(?i)^(?:[-+]?[qs]?nanq?(?:\(\w*\))?|[-+]?1[.,]#(?:[qs]nan|ind)0*|[-–—]+` +
	`|#?n[/.]?a\.?|nat|nil|null|none|missing|undefined|unavailable|unknown|offline|no data)$`)

// IsGap reports whether a cell stands for no value among numbers. Among labels, some of these words are classes.
func IsGap(cell string) bool {
	const longest = 16
	return IsMissing(cell) || len(cell) <= longest && gapWord.MatchString(cell)
}
