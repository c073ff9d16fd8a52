package trigger

import "regexp"

// labelled matches a label that starts with one of some types, as in "EOG", "ECG2" or "EOG left".
func labelled(types string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:` + types + `)(?:$|[^a-z])`)
}

var (
	brain = labelled(`eeg|meg`)
	heart = labelled(`ecg|ekg`)
	// These are never what a recording is of: eyes, spare inputs, the head's position and a scanner's status.
	besideAny = labelled(`[hvlr]?eog[hvlr]?|misc|chpi|hlc\d+|sys\d{3}|ias`)
	// These are the other types of EDF+. Without a brain's channels they may well be the data.
	besideABrain = labelled(`emg|erg|resp|temp|sao2|spo2|light|sound`)
)

// channelsPerHeart is how many others show that a heart's channel is only recorded beside them. A wearable's
// three axes of motion are fewer.
const channelsPerHeart = 4

// FindAuxiliary reports which of a recording's labels are those of channels that were recorded beside its data.
func FindAuxiliary(labels []string) []bool {
	hasBrain, hearts, data := false, 0, 0
	for _, label := range labels {
		switch {
		case heart.MatchString(label):
			hearts++
		case !besideAny.MatchString(label) && !IsName(label):
			data++
			hasBrain = hasBrain || brain.MatchString(label)
		}
	}
	heartIsBeside := hasBrain || data >= channelsPerHeart*hearts
	auxiliary := make([]bool, len(labels))
	for i, label := range labels {
		switch {
		case besideAny.MatchString(label):
			auxiliary[i] = data+hearts > 0
		case heart.MatchString(label):
			auxiliary[i] = heartIsBeside
		case hasBrain:
			auxiliary[i] = besideABrain.MatchString(label)
		}
	}
	return auxiliary
}
