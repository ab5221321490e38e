// Package store opens inputs and publishes results, by address: on this
// machine ([Local]), under one folder ([Root]), on S3 ([S3]) or in NATS
// ([Objects]). A [Router] picks among stores by an address's scheme.
//
// A result is staged out of sight, and appears whole or not at all. It replaces
// nothing but an earlier result, which is known by the list of files in its
// summary.json.
package store
