package job

import (
	"errors"
	"fmt"
)

// Code names a kind of failure. Codes are stable, and survive a trip over NATS.
type Code string

// The codes. Only Unavailable is worth retrying.
const (
	InvalidJob         Code = "invalid_job"         // a setting is wrong
	BadInput           Code = "bad_input"           // a file is wrong, missing or past a limit
	Forbidden          Code = "forbidden"           // an address that the operator did not allow
	InsufficientMemory Code = "insufficient_memory" // refused before the solve
	NotConverged       Code = "not_converged"       // the tolerance was not reached
	NotFound           Code = "not_found"           // no job has this id
	Conflict           Code = "conflict"            // the id belongs to another document
	Unavailable        Code = "unavailable"         // a worker, broker or store was lost
	Internal           Code = "internal"            // anything else
)

// Error is a failure with a code and a message that names the cause and the remedy.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [*Error] with a formatted message.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of the first [*Error] in err's chain, or Internal.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return Internal
}

// UsersFault reports whether the job or its inputs must change for it to succeed.
func (c Code) UsersFault() bool {
	return c != Unavailable && c != Internal && c != NotConverged
}
