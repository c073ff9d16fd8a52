package stage

// Job says what the output holds. Package bank describes each.
type Job string

// The jobs.
const (
	Predict  Job = "predict"
	Clean    Job = "clean"
	Cancel   Job = "cancel"
	Identify Job = "identify"
	Classify Job = "classify"
)
