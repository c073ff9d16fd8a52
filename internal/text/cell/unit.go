package cell

import (
	"regexp"
	"strings"
	"unicode"
)

// unit matches the symbols and names of units that instruments export, alone or in a quotient.
var unit = func() *regexp.Regexp {
	const (
		symbol = `[fpnuµμmcdhkKMG]?(?:s|V|A|T|g|m|Pa|Hz|W|Wh|VA|N|Nm|J|S|F|l|L|Ω|bar|rad|mol|i?B|bps)|[CKG%°]|°[CF]|dB\w*|h|mmHg`
		name   = `(?i:(?:micro|milli|kilo)?(?:sec(?:ond)?|volt|amp(?:ere)?|watt|ohm|met(?:er|re)|gram|newton|pascal|strain)s?` +
			`|deg(?:ree)?s? ?[CF]?|celsius|kelvin|min|counts?|percent|rpm|bpm|psi|pp[mb]|lux|mph|lbf?|a\.u\.)`
		one = `(?:` + symbol + `|` + name + `)`
	)
	return regexp.MustCompile(`^` + one + `(?:[/·*]` + one + `)*(?:\^?[23²³])?$`)
}()

// IsUnit reports whether a cell names a unit, or is in brackets as one would be.
func IsUnit(cell string) bool {
	bare := strings.Trim(cell, "[]()")
	return len(bare) == len(cell)-2 && !strings.ContainsAny(bare, "[]()") || unit.MatchString(cell)
}

// SplitUnit splits a cell such as "12.5 ms" or "40%". The unit is "" for any other.
func SplitUnit(cell string) (number, name string) {
	if len(cell) > longestSpelledOut {
		return cell, ""
	}
	at := strings.IndexFunc(cell, func(r rune) bool { return unicode.IsLetter(r) && r != 'e' && r != 'E' || r == '%' || r == '°' })
	if at <= 0 || !unit.MatchString(cell[at:]) {
		return cell, ""
	}
	number = strings.TrimSpace(cell[:at])
	if !IsNumber(number) {
		return cell, ""
	}
	return number, cell[at:]
}
