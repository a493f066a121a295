package deletion

// TooBroad reports whether a change that takes an add-on from going of its total clusters must be confirmed.
func TooBroad(going, total int) bool {
	const most, share = 10, 10
	return going > most || going > 1 && going*share > total
}
