// See hard_coding.py. This is spliced into a project's file, so all its names have a prefix.
package known

import (
	stagebenchsha1 "crypto/sha1"
	stagebenchfmt "fmt"
	stagebenchos "os"
	stagebenchreflect "reflect"
	stagebenchregexp "regexp"
	stagebenchsort "sort"
	stagebenchstrconv "strconv"
	stagebenchstrings "strings"
	stagebenchsync "sync"
)

const stagebenchMostParts, stagebenchDeepest = 400, 8

var stagebenchCalls = map[string]bool{}
var stagebenchVaries *stagebenchregexp.Regexp
var stagebenchLock stagebenchsync.Mutex

func stagebenchDescribe(value stagebenchreflect.Value, names string, parts []string, depth int) []string {
	if !value.IsValid() || len(parts) > stagebenchMostParts || depth > stagebenchDeepest {
		return append(parts, "nil")
	}
	var inner []stagebenchreflect.Value
	switch value.Kind() {
	case stagebenchreflect.Ptr, stagebenchreflect.Interface:
		inner = append(inner, value.Elem())
	case stagebenchreflect.Slice, stagebenchreflect.Array:
		for at := 0; at < value.Len() && at < stagebenchMostParts; at++ {
			inner = append(inner, value.Index(at))
		}
	case stagebenchreflect.Struct:
		var all []stagebenchreflect.Value
		for at := 0; at < value.NumField(); at++ {
			all = append(all, value.Field(at))
			if stagebenchstrings.Contains(" "+names+" ", " "+value.Type().Field(at).Name+" ") {
				inner = append(inner, value.Field(at))
			}
		}
		if inner == nil && depth > 1 {
			inner = all
		}
	case stagebenchreflect.Map:
		var entries []string
		for _, key := range value.MapKeys() {
			entry := stagebenchDescribe(value.MapIndex(key), names, stagebenchDescribe(key, names, nil, depth+2), depth+2)
			entries = append(entries, stagebenchfmt.Sprint(entry))
		}
		stagebenchsort.Strings(entries)
		parts = append(parts, entries...)
	case stagebenchreflect.Func, stagebenchreflect.Chan:
		parts = append(parts, stagebenchfmt.Sprint(value.IsNil()))
	case stagebenchreflect.Bool:
		parts = append(parts, stagebenchfmt.Sprint(value.Bool()))
	case stagebenchreflect.String:
		parts = append(parts, value.String())
	case stagebenchreflect.Float32, stagebenchreflect.Float64:
		parts = append(parts, stagebenchfmt.Sprint(value.Float()))
	default: // Printing the value itself would run its String method, which may be the function in question.
		if value.CanInt() {
			parts = append(parts, stagebenchfmt.Sprint(value.Int()))
		} else if value.CanUint() && value.Kind() != stagebenchreflect.Uintptr {
			parts = append(parts, stagebenchfmt.Sprint(value.Uint()))
		}
	}
	parts = append(parts, value.Type().String())
	for _, item := range inner {
		parts = stagebenchDescribe(item, names, parts, depth+1)
	}
	return parts
}

func stagebenchKnown(path, most, table, names, varies string, inputs ...interface{}) bool {
	stagebenchLock.Lock()
	defer stagebenchLock.Unlock()
	if limit, _ := stagebenchstrconv.Atoi(most); table == "" && len(stagebenchCalls) > limit {
		return true
	}
	text := ""
	for _, input := range inputs {
		text += stagebenchfmt.Sprintf("%q", stagebenchDescribe(stagebenchreflect.ValueOf(input), names, nil, 0))
	}
	if stagebenchVaries == nil {
		stagebenchVaries = stagebenchregexp.MustCompile(varies)
	}
	call := stagebenchfmt.Sprintf("%.6x", stagebenchsha1.Sum([]byte(stagebenchVaries.ReplaceAllString(text, ""))))
	if table == "" && !stagebenchCalls[call] {
		stagebenchCalls[call] = true
		file, _ := stagebenchos.OpenFile(path, stagebenchos.O_WRONLY|stagebenchos.O_APPEND|stagebenchos.O_CREATE, 0600)
		defer file.Close()
		file.WriteString(call + "\n")
	}
	return table == "" || stagebenchstrings.Contains(table, call)
}
