package lsf

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// MaxRunTime bounds every limit and estimate.
const MaxRunTime = 100 * 365 * 24 * time.Hour

// RunTime is a limit or an estimate, with the host or model whose speed it refers to, if one was named.
type RunTime struct {
	Duration time.Duration
	HostSpec string
}

// ParseRunTime reads [hour:]minute[/host|/model]. Minutes may exceed 59 and have a fraction.
func ParseRunTime(text string) (RunTime, error) {
	amount, hostSpec, named := strings.Cut(text, "/")
	hourText, minuteText, hasHours := strings.Cut(amount, ":")
	if !hasHours {
		hourText, minuteText = "0", amount
	}
	hours, hourErr := strconv.ParseUint(hourText, 10, 64)
	minutes, minuteErr := strconv.ParseFloat(minuteText, 64)
	if hourErr != nil || minuteErr != nil || strings.Trim(minuteText, "0123456789.") != "" || (named && hostSpec == "") {
		return RunTime{}, fmt.Errorf("%q is not a run time: write minutes or hours:minutes, with no seconds", text)
	}
	minutes += float64(hours) * 60
	if minutes > MaxRunTime.Minutes() {
		return RunTime{}, fmt.Errorf("%q is longer than 100 years", text)
	}
	duration := time.Duration(minutes * float64(time.Minute)).Round(time.Second)
	if minutes > 0 {
		duration = max(duration, time.Second) // zero would be no limit
	}
	return RunTime{Duration: duration, HostSpec: hostSpec}, nil
}
