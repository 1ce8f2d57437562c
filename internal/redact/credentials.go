package redact

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// userinfo's first form is a password with an unescaped slash, which reads as a port that is no number.
	// Its last part tells a user from an image's name before a digest.
	userinfo        = `://([^/\s:@\["]*:(?:\d*[^/\s\d@"][^/\s@"]*)?/[^\s"]*|[^/\s"]+)@(?:[^s]|s[^h]|sh[^a]|sha[^25]|$)`
	secretParameter = `(?i:[\w-]*(?:secret|signature|credential)|key|sig|code)=([^\s&"']*[^\s&"':,])`
	credentialWord  = `(?i:pass(?:word|wd|phrase)|token|api[_-]?key)`
)

// forms match credentials that no Secret was seen to hold. The last group is hidden.
// They are separate patterns because one that starts with a literal is many times faster.
var forms = []*regexp.Regexp{
	regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`),
	regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
	regexp.MustCompile(`gh[pousr]_[A-Za-z0-9]{30,}`),
	regexp.MustCompile(`earer ([\w.~+/=-]{16,})`),
	regexp.MustCompile(`uthorization\W{1,5}(?:Basic|Token) ([\w.+/=-]+)`),
	regexp.MustCompile(`github_pat_\w{30,}`),
	regexp.MustCompile(`glpat-[\w-]{20,}`),
	regexp.MustCompile(userinfo),
	regexp.MustCompile(`\?` + secretParameter),
	regexp.MustCompile(`&` + secretParameter),
}

var (
	// assigned matches password=VALUE, "password": "VALUE" and password: VALUE.
	assigned = regexp.MustCompile(credentialWord + `(?:(?:=|\\?": ?)\\?"([^"\\]+)|(?:='?|": ?|(: )["']?)([^\s"'\\&;,(){}\[\]]+))`)
	// prose matches what follows the colon in a message such as "cannot read token: open /path".
	prose = regexp.MustCompile(`^[A-Za-z][a-z]*[:.]?$|^x509:$`)
	// placeholder matches what stands where a credential would, but is none: a switch, a path or a variable.
	placeholder = regexp.MustCompile(`^(true|false|null|(/[a-z][a-z0-9._-]*){2,}|\$[({][\w.]+[)}]|\$[A-Z_]*)$`)
)

// findCredentials returns the parts of text that have the form of a credential.
func findCredentials(text string) []span {
	var spans []span
	for _, form := range forms {
		for _, match := range form.FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, span{match[len(match)-2], match[len(match)-1]})
		}
	}
	for _, match := range assigned.FindAllStringSubmatchIndex(text, -1) {
		found := span{max(match[2], match[6]), max(match[3], match[7])} // the group that did not match has -1
		value, afterColon := text[found.start:found.end], match[4] >= 0
		if isProse := afterColon && prose.MatchString(value); !isProse && !placeholder.MatchString(value) {
			spans = append(spans, found)
		}
	}
	return spans
}

const settingName = `(?:pass(?:word|wd|phrase)|\bpass|_pass|pwd|secret|token|credentials?|auth|key-data|` +
	`(?:api|access|account|secret|private|signing|encryption|master|license|routing|service|shared)[_.-]?key)`

var (
	// setting matches a credential and its name in JSON, YAML, TOML, XML, an env or ini file, a DSN or a command.
	setting = regexp.MustCompile(`(?i)(?:--[\w.-]*` + settingName + ` +|` + settingName + `["']?(?:\s*[:=]\s*|>))` +
		`(?:("(?:[^"\\]|\\.)*")|'((?:[^']|'')*)'|([^\s"'{\[<-][^\s;&<]*))`)
	// shortOption matches a password after -p, as docker login and mysql take it, or after a user, as curl does.
	shortOption = regexp.MustCompile(`(?:^|\s)(?:-p(?: +["']?([^\s"'{\[/.$-][^\s"']*)|([^\s"'=]*[A-Z\d][^\s"'=]*)(?:\s|$))|` +
		`(?:-u *|--user[ =])["']?[^\s:"']*:([^\s"']+))`)
	longWord          = regexp.MustCompile(`[\w+/-]{16,}`)
	passwordInAddress = regexp.MustCompile(`(?:://|^|[\s"'=])[\w.%-]*:([^\s/@]+)@(?:[^s]|s[^h]|sh[^a])`)
)

// credentialsIn picks from a document what a program may print on its own.
// Hosts, users and other settings are left out, because findings are about them.
func credentialsIn(document string) []string {
	var found []string
	for line := range strings.Lines(document) {
		if isOneWord(line) && !strings.HasPrefix(line, "-p") {
			continue
		}
		for _, match := range shortOption.FindAllStringSubmatch(line, -1) {
			if value := match[1] + match[2] + match[3]; strings.Trim(value, digits+":.") != "" { // which is a port or a group
				found = append(found, value)
			}
		}
		for _, match := range setting.FindAllStringSubmatch(line, -1) {
			value := strings.Trim(match[1], `"`) + strings.ReplaceAll(match[2], "''", "'") + strings.TrimRight(match[3], `,"`)
			if placeholder.MatchString(value) {
				continue
			}
			unquoted, _ := strconv.Unquote(match[1])             // empty if it has no quotes
			decoded, _ := base64.StdEncoding.DecodeString(value) // Docker's configuration holds user:password so
			_, password, _ := strings.Cut(string(decoded), ":")
			found = append(found, strings.TrimRight(value, "}"), unquoted, password)
			if _, rest, isYAML := strings.Cut(line, ": "+match[3]+" "); isYAML && match[3] != "" {
				found = append(found, match[3]+" "+strings.TrimSpace(rest)) // there, a space does not end a value
			}
		}
		for _, match := range passwordInAddress.FindAllStringSubmatch(line, -1) {
			unescaped, _ := url.PathUnescape(match[1]) // empty if it is not escaped so
			found = append(found, match[1], unescaped)
		}
	}
	return found
}

// isOneWord spares the lines of a key the search for settings.
func isOneWord(line string) bool {
	return !strings.ContainsAny(strings.TrimRight(line, "=\r\n"), ":=> ")
}

// randomWords picks from a line of a secret document the words that look like keys.
func randomWords(line string) []string {
	if isOneWord(line) {
		return nil
	}
	return slices.DeleteFunc(longWord.FindAllString(line, -1), func(word string) bool { return !looksRandom(word) })
}

const digits = "0123456789"

func looksRandom(word string) bool {
	return strings.ContainsAny(word, digits) && strings.ContainsFunc(word, unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
}

var (
	addressUser  = regexp.MustCompile(userinfo)
	addressQuery = regexp.MustCompile(`(://[^\s?#"]*)([?#][^\s"]*[^\s"':,])`)
	parameter    = regexp.MustCompile(`([?&#](?:[\w.-]+=)?)[^&#]*`)
)

// URLs masks the user, the password, the query's values and the fragment of each address in text. A git ref stays.
func URLs(text string) string {
	text = addressUser.ReplaceAllStringFunc(text, func(match string) string {
		return "://" + mask + match[len("://")+len(addressUser.FindStringSubmatch(match)[1]):]
	})
	return addressQuery.ReplaceAllStringFunc(text, func(address string) string {
		parts := addressQuery.FindStringSubmatch(address)
		return parts[1] + parameter.ReplaceAllStringFunc(parts[2], func(pair string) string {
			if strings.HasPrefix(pair[1:], "ref=") {
				return pair
			}
			return parameter.ReplaceAllString(pair, "${1}"+mask)
		})
	})
}
