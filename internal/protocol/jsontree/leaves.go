// Package jsontree walks decoded JSON, and makes stand-ins for its secrets.
package jsontree

// MapLeaves returns a copy of value in which change has had its way with everything that is no map or list.
func MapLeaves(value any, change func(leaf any) any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, item := range value {
			copied[key] = MapLeaves(item, change)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = MapLeaves(item, change)
		}
		return copied
	}
	return change(value)
}
