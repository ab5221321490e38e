// Package columnar reads Parquet files as rows of text, after checking the sizes that they claim.
package columnar
