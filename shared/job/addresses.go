package job

import (
	"path/filepath"
	"slices"
	"strings"
)

// Scheme returns the part of an address before "://", or "" for a path.
func Scheme(address string) string {
	scheme, _, found := strings.Cut(address, "://")
	if !found || strings.ContainsAny(scheme, `/\.`) {
		return ""
	}
	return scheme
}

// Join returns the address of a file in a folder.
func Join(folder, name string) string {
	if Scheme(folder) == "" {
		return filepath.Join(folder, name)
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// MapAddresses returns the job with change applied to the address of every
// file and folder that it reads. Out is not among them.
func (j Job) MapAddresses(change func(address string) string) Job {
	for _, inputs := range []*[]Input{&j.Graphs, &j.Covariates, &j.Features} {
		*inputs = slices.Clone(*inputs)
		for i, in := range *inputs {
			if in.URI != "" {
				(*inputs)[i].URI = change(in.URI)
			}
		}
	}
	for _, s := range Settings() {
		if value := s.in(&j); s.Path && s.Name != "out" && !value.IsZero() {
			value.SetString(change(value.String()))
		}
	}
	if j.VectorsFile() != "" {
		j.Vectors = change(j.Vectors)
	}
	return j
}

// Addresses lists the files and folders that the job reads.
func (j Job) Addresses() (addresses []string) {
	j.MapAddresses(func(address string) string {
		addresses = append(addresses, address)
		return address
	})
	return addresses
}

// mapRelative applies change to the job's relative paths, Out included.
func (j Job) mapRelative(change func(path string) string) Job {
	ifRelative := func(address string) string {
		if address == "" || address == Stdin || Scheme(address) != "" || filepath.IsAbs(address) {
			return address
		}
		return change(address)
	}
	j = j.MapAddresses(ifRelative)
	j.Out = ifRelative(j.Out)
	return j
}

// relative returns the way from a folder to a path, or path itself if there is none.
func relative(folder, path string) string {
	from, fromErr := filepath.Abs(folder)
	to, toErr := filepath.Abs(path)
	if fromErr != nil || toErr != nil {
		return path
	}
	if way, err := filepath.Rel(from, to); err == nil {
		return way
	}
	return to
}

// within reports whether an address is a folder, or lies in it.
func within(address, folder string) bool {
	if Scheme(address) == "" && Scheme(folder) == "" {
		return address != Stdin && filepath.IsLocal(relative(folder, address))
	}
	return strings.HasPrefix(Join(address, ""), Join(folder, ""))
}
