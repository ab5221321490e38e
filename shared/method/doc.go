// Package method builds the embeddings from operators, panels and the solver.
//
// [Embed] first describes each input as a block on the coordinator: its parts,
// with their degree factors and centring, all of which take memory by the
// vertex. It then opens a run, loads the parts that the method uses, and calls
// the method, which leaves its vectors on the run's blocks.
//
// "The SVD embedding" of M ≈ U·S·Vᵀ is U·S^½ throughout.
package method
