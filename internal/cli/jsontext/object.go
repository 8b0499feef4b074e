package jsontext

import (
	"strconv"
	"strings"
)

// Object is an object's members, in the order added.
type Object []string

func (o *Object) add(key, value string) { *o = append(*o, quoted(key)+":"+value) }

// Text adds a string.
func (o *Object) Text(key, value string) { o.add(key, quoted(value)) }

// Number adds a whole number.
func (o *Object) Number(key string, n int64) { o.add(key, strconv.FormatInt(n, 10)) }

// Decimal adds a finite number.
func (o *Object) Decimal(key string, n float64) { o.add(key, strconv.FormatFloat(n, 'f', -1, 64)) }

// Flag adds true or false.
func (o *Object) Flag(key string, value bool) { o.add(key, strconv.FormatBool(value)) }

// Object adds an object.
func (o *Object) Object(key string, value Object) { o.add(key, value.String()) }

// List adds a list of strings.
func (o *Object) List(key string, values []string) { o.add(key, list(values, quoted)) }

// Objects adds a list of objects.
func (o *Object) Objects(key string, values []Object) {
	o.add(key, list(values, func(value Object) string { return value.String() }))
}

func (o *Object) String() string { return "{" + strings.Join(*o, ",") + "}" }

func list[T any](values []T, write func(T) string) string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = write(value)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func quoted(text string) string { return string(AppendString(nil, text)) }
