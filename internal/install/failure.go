package install

import (
	"errors"
	"regexp"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"

	"github.com/seatrial/seatrial/internal/evidence"
)

// An Error is a failure of the tool itself, as opposed to a refusal by the API server.
type Error struct{ evidence.Failure }

func (e *Error) Error() string { return e.Message }

// templateLine matches a place in a template, after the chart's name.
var templateLine = regexp.MustCompile(`[\w.-]+/((?:charts/[\w.-]+/)*templates/[\w./-]+):(\d+)`)

// Failed gives an error a kind, unless it has one or is nil.
func Failed(kind evidence.FailureKind, err error) error {
	if _, typed := errors.AsType[*Error](err); typed || err == nil {
		return err
	}
	return NewError(kind, err)
}

// NewError gives an error a kind, and the place in a template that it names.
func NewError(kind evidence.FailureKind, err error) *Error {
	failure := evidence.Failure{Kind: kind, Message: err.Error()}
	if place := templateLine.FindStringSubmatch(failure.Message); place != nil {
		failure.File = place[1]
		failure.Line, _ = strconv.Atoi(place[2]) // the pattern takes only digits
	}
	return &Error{failure}
}

// Helm and kubectl turn these errors of their libraries into text, so only the wording is left to tell them by.
// TestRefusals in package installers holds each installer to it.
var (
	timedOut  = regexp.MustCompile(`timed out waiting for the condition|(?m:(?:^|: )context deadline exceeded$)|would exceed context deadline`)
	noMatch   = regexp.MustCompile(`no matches for kind "([^"]+)" in version "([^"]+)"`)
	badField  = regexp.MustCompile(`ValidationError\((\w+)\.?([^)]*)\): (?:(unknown|missing required) field "([^"]+)")?`)
	owned     = regexp.MustCompile(`(\w+) "([^"]+)" in namespace "([^"]*)" exists and cannot be imported`)
	malformed = regexp.MustCompile(`(?:apiVersion|kind) not set|Object 'Kind' is missing|YAML parse error|error parsing|` +
		`invalid object to validate|error unmarshaling JSON|error validating data|error converting YAML|` +
		`no objects (?:passed|visited)|resources are empty`)
)

// failuresIn returns the failures that one of the tool's errors stands for. A refusal by the API server is none.
func failuresIn(err error) (failures []evidence.Failure) {
	if typed, ok := errors.AsType[*Error](err); ok {
		return []evidence.Failure{typed.Failure}
	}
	message := err.Error()
	for _, match := range noMatch.FindAllStringSubmatch(message, -1) {
		kind := schema.FromAPIVersionAndKind(match[2], match[1])
		object := evidence.Ref{Group: kind.Group, Kind: kind.Kind}
		failures = append(failures, evidence.Failure{Kind: evidence.NoMatch, Object: object, APIVersion: match[2], Message: message})
	}
	if match := badField.FindStringSubmatch(message); match != nil {
		kind := map[string]evidence.FailureKind{
			"unknown": evidence.UnknownField, "missing required": evidence.MissingField, "": evidence.InvalidField,
		}[match[3]]
		field := match[2] + match[4]
		if match[2] != "" && match[4] != "" {
			field = match[2] + "." + match[4]
		}
		failures = append(failures, evidence.Failure{Kind: kind, Object: evidence.Ref{Kind: match[1]}, Field: field, Message: message})
	}
	if match := owned.FindStringSubmatch(message); match != nil {
		object := evidence.Ref{Kind: match[1], Name: match[2], Namespace: match[3]}
		failures = append(failures, evidence.Failure{Kind: evidence.AlreadyOwned, Object: object, Message: message})
	}
	if len(failures) == 0 && malformed.MatchString(message) {
		return []evidence.Failure{NewError(evidence.Malformed, err).Failure}
	}
	return failures
}

// split returns one error for each thing that went wrong.
func split(err error) []error {
	aggregate, ok := errors.AsType[utilerrors.Aggregate](err)
	if !ok || aggregate.Error() != err.Error() {
		return []error{err}
	}
	return utilerrors.Flatten(aggregate).Errors()
}
