// Package mixture finds groups among points: k-means gives the starts, EM fits
// Gaussian mixtures from them, and BIC picks the number of groups and the form
// of their covariance.
//
// A Gaussian's log-density is linear in a point's monomials of degree up to
// two, and its moments are their means, so each step of EM is one product of
// a tall matrix of monomials.
package mixture
