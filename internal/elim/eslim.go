package elim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// eslimPatience is shorter than the time for which a reconfiguration waits for a host.
const eslimPatience = 4 * time.Second

// StaticResources runs the host's eslims, and returns what they report in the form of LSF_LOCAL_RESOURCES.
func (s Site) StaticResources(ctx context.Context) string {
	var text strings.Builder
	for _, p := range s.find("eslim") {
		var reported []pair
		p.blockTime = eslimPatience
		ctx, cancel := context.WithTimeoutCause(ctx, eslimPatience, fmt.Errorf("it did not finish in %v", eslimPatience))
		status, cause := p.run(ctx, func(pairs []pair) error {
			if slices.ContainsFunc(pairs, func(p pair) bool { return strings.ContainsAny(p.name+p.value, "[]*=!") }) {
				return errors.New("a static resource's name and value cannot have any of []*=!")
			}
			if len(pairs) > 0 {
				reported = pairs
			}
			return nil
		})
		if cancel(); status != 0 {
			p.log.Warn("the eslim failed, so its resources have no value", "cause", cause)
			continue
		}
		for _, pair := range reported {
			if pair.value != noValue {
				fmt.Fprintf(&text, " [resourcemap %s*%s]", pair.value, pair.name)
			}
		}
	}
	return text.String()
}
