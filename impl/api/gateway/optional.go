package gateway

// Or returns an optional parameter's value, or the fallback when it was left out.
func Or[T any](parameter *T, fallback T) T {
	if parameter == nil {
		return fallback
	}
	return *parameter
}

// OrNull is for a field that is null when it has no value.
func OrNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// Each maps a list into one that is never nil, and so is never sent as null.
func Each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// Strings converts between lists of a generated enumeration and of our own words.
func Strings[To, From ~string](list []From) []To {
	return Each(list, func(word From) To { return To(word) })
}
