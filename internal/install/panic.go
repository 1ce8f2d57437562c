package install

import "fmt"

// rescue, when deferred, turns a panic into an error. One odd package must not end a run of many.
func rescue(err *error) {
	if reason := recover(); reason != nil {
		*err = fmt.Errorf("panic: %v", reason)
	}
}

func guard(tool func() error) (err error) {
	defer rescue(&err)
	return tool()
}
