package state

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Value is a key whose value must be decoded.
type Value[T any] struct {
	Key
	decode func(string) (T, error)
	encode func(T) string
}

func value[T any](suffix string, decode func(string) (T, error), encode func(T) string) Value[T] {
	v := Value[T]{Key: annotation(suffix), decode: decode, encode: encode}
	v.check = func(text string) error {
		_, err := decode(text)
		return err
	}
	return v
}

// Read returns nil for an object without the key. Its error is a fault with the reason StateUnreadable.
func (v Value[T]) Read(object metav1.Object) (*T, error) {
	text, present := v.entries(object)[v.Name]
	if !present {
		return nil, nil
	}
	decoded, err := v.decode(text)
	if err != nil {
		return nil, v.unreadable(object)
	}
	return &decoded, nil
}

// ReadOrZero is Read for a type whose zero value stands for a key that is absent.
func (v Value[T]) ReadOrZero(object metav1.Object) (T, error) {
	decoded, err := v.Read(object)
	if decoded == nil {
		var zero T
		return zero, err
	}
	return *decoded, nil
}

// Write sets the value.
func (v Value[T]) Write(object metav1.Object, value T) {
	v.put(object, v.encode(value))
}

func record[T any](suffix string) Value[T] {
	return value(suffix, decodeJSON[T], encodeJSON[T])
}

// decodeJSON refuses null, which would leave the zero value.
func decodeJSON[T any](text string) (T, error) {
	var decoded T
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return decoded, errors.New("it is not a JSON object")
	}
	err := json.Unmarshal([]byte(text), &decoded)
	return decoded, err
}

func encodeJSON[T any](value T) string {
	encoded, _ := json.Marshal(value) // Records hold only texts, numbers, and times that were decoded or read from a clock.
	return string(encoded)
}

// lastYear bounds the times that are read, because a later one must still be one that can be stored.
const lastYear = 9998

func timestamp(suffix string) Value[time.Time] {
	decode := func(text string) (time.Time, error) {
		t, err := time.Parse(time.RFC3339, text)
		if err == nil && (t.Year() <= 1 || t.Year() >= lastYear) {
			err = errors.New("its year is out of range")
		}
		return t, err
	}
	return value(suffix, decode, func(t time.Time) string { return t.UTC().Format(time.RFC3339) })
}

func duration(suffix string) Value[time.Duration] {
	return value(suffix, time.ParseDuration, time.Duration.String)
}

func count(suffix string) Value[int32] {
	decode := func(text string) (int32, error) {
		number, err := strconv.ParseInt(text, 10, 32)
		return int32(number), err
	}
	return value(suffix, decode, func(number int32) string { return strconv.Itoa(int(number)) })
}
