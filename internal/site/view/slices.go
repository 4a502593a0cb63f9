package view

// transform maps a slice.
func transform[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// keep filters a slice into a new one.
func keep[T any](items []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func first[T any](items []T, most int) []T { return items[:min(most, len(items))] }

func last[T any](items []T, most int) []T { return items[max(0, len(items)-most):] }
