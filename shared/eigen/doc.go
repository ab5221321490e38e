// Package eigen finds the leading eigenpairs of a symmetric operator by
// thick-restart block Lanczos. It sees only products and panels.
//
// The basis V is orthonormal, and A·V = V·H + next·R·Eᵀ, where E picks its last
// panel. Each eigenpair (θ, y) of H gives a Ritz pair (θ, V·y) of A, whose
// residual is ‖R·Eᵀy‖. A full basis is cut back to its best Ritz vectors.
//
// Three things go beyond that recurrence, and each is a fresh start that keeps
// the converged vectors:
//
//   - Where products are cheap and convergence slow, A is replaced by a
//     Chebyshev polynomial of A, so that fewer steps need orthogonalising.
//   - One random start reveals at most eight copies of a repeated value. If it
//     revealed that many, another start looks for more.
//   - The answer is multiplied by A once more, and any pair whose true residual
//     is too large is solved again.
//
// See Wu and Simon (2000) for thick restarts, and Stathopoulos and Wu (2002)
// for orthogonalising a block through its Gram matrix.
package eigen
