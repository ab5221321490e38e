// Package regress fits and scores linear models with a ridge penalty:
// multinomial logistic regression for classes, least squares for amounts.
//
// Column 0 of every design must be all ones. It is the intercept, and is not
// penalised. Rows must come in random order: folds and subsamples follow it.
package regress
