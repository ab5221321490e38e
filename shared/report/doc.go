// Package report draws a result folder as one HTML page that works offline.
//
// It reads only the folder's files, and the job's covariates where they are
// still to be found, so a page is the same during a run and after it. Tables
// are streamed: the page holds their leading rows and a sample of the vertices,
// and its size does not grow with the network.
//
// Text from the inputs reaches the page through html/template, as JSON, or on a
// canvas. The page's content security policy allows its own scripts and nothing else.
package report
