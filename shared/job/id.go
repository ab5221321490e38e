package job

// CheckID fails unless id can name a job.
func CheckID(id string) error {
	if id == "" {
		return Errorf(InvalidJob, "id is missing: say which job")
	}
	return Job{ID: id}.checkID()
}
