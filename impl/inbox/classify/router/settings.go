package router

// Settings weigh the evidence and place the cut-off. They are the same for every inbox; what differs between inboxes
// is measured on each one's own examples. `go run ./e2e/routing tune` shows what each does on training data.
type Settings struct {
	// These choose the action. Each is a weight beside the word model's margin, whose weight is 1.
	WordFit, MeaningMargin, MeaningFit, Nearest float64

	// MeaningShare is the encoder's part in how well a message fits the chosen action. The words have the rest.
	MeaningShare float64
	// NearestShare is the nearest example's part in the encoder's. The mean of the examples has the rest.
	NearestShare float64
	// WordingFit adds to the fit by words for a message that is worded like the action's examples. Small talk has only that.
	WordingFit float64
	// LeadPower is how much a small lead over the other actions lowers the fit.
	LeadPower float64
	// ChanceFit discounts a body's best passage by the number of passages, since one of many fits by chance.
	ChanceFit float64

	// The cut-off is set to refuse StraysRefused of the built-in off-topic texts, and UnlistedRefused of the examples
	// whose action is taken away. But it may cost no more than MaxLoss of the examples that are routed right.
	StraysRefused, UnlistedRefused, MaxLoss float64
	// UnlistedAlone replaces UnlistedRefused where the off-topic texts fit nothing, as in an inbox in another language.
	UnlistedAlone float64
	// LeastFit is the least that any inbox asks. By words, it is about one word of substance in common.
	LeastFit float64
}

// The settings without and with an encoder.
var (
	ByWords = Settings{
		WordFit: 0.5, WordingFit: 0.2, LeadPower: 0.25, ChanceFit: 0.35,
		StraysRefused: 0.9, UnlistedRefused: 0.2, UnlistedAlone: 0.75, MaxLoss: 0.05, LeastFit: 0.035,
	}
	ByMeaning = Settings{
		WordFit: 0.5, MeaningMargin: 4, MeaningFit: 3, Nearest: 3,
		MeaningShare: 0.8, NearestShare: 0.25, LeadPower: 0.1, ChanceFit: 0.1,
		StraysRefused: 0.95, UnlistedRefused: 0.2, UnlistedAlone: 0.75, MaxLoss: 0.03, LeastFit: 0.12,
	}
)
