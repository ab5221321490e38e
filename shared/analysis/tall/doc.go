// Package tall holds matrices of many rows and few columns on one machine, as
// the float32 panels that package kernel multiplies.
//
// Products run on the calling goroutine. To use several, give each a
// [Matrix.Slice].
package tall
