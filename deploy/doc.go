// Package deploy holds no code, only the files that deploy a cluster, and tests
// of those and of the manifests under k8s. The tests start each container or
// unit as a local process, with its own arguments and environment. Only host
// names and paths are changed: to addresses on loopback, and temporary folders.
package deploy
