// Package raw views slices of numbers as their bytes, which are little-endian
// on every platform that graphfuse builds for.
package raw
