package format

import (
	"archive/zip"
	"path"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/matrix"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

// archive reads a zip file: a workbook, a SciPy matrix, or one compressed file.
func (f *file) archive(r job.Reading, want Content) (*rows.Table, error) {
	if f.unzipped {
		return nil, f.unsupported("a zip file within another")
	}
	content, err := f.seekable()
	if err != nil {
		return nil, err
	}
	z, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, err
	}
	var claimed int64 // which the zip reader holds each member to
	for _, member := range z.File {
		claimed += int64(min(member.UncompressedSize64, 1<<50))
		if err := rows.CheckExpansion(f.name, claimed, f.storedSize()); err != nil {
			return nil, err
		}
	}
	has := func(name string) bool {
		return slices.ContainsFunc(z.File, func(member *zip.File) bool { return member.Name == name })
	}
	members := slices.DeleteFunc(slices.Clone(z.File), func(member *zip.File) bool {
		return strings.HasSuffix(member.Name, "/") || strings.HasPrefix(path.Base(member.Name), ".")
	})
	switch {
	case has("xl/workbook.xml"):
		return f.workbook(content, claimed, r, want)
	case has("xl/workbook.bin") || has("content.xml"):
		return nil, f.unsupported("a binary Excel or an OpenDocument file")
	case len(members) > 1 && strings.HasSuffix(members[0].Name, ".npy"):
		return matrix.NPZ(f.name, z, f.size)
	case len(members) != 1:
		return nil, rows.Errorf(f.name, "the zip file holds %d files: unpack it, and name the ones to read", len(members))
	}
	member, err := members[0].Open()
	if err != nil {
		return nil, err
	}
	f.unpack(member)
	f.unzipped = true
	return f.table(r, want)
}
