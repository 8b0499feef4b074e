package trust

import (
	"io"
	"time"

	"github.com/hashicorp/yamux"
)

// Multiplexing is how both ends of ServiceAgent carry many streams, and notice that the other has gone silent.
func Multiplexing() *yamux.Config {
	config := yamux.DefaultConfig()
	config.KeepAliveInterval, config.ConnectionWriteTimeout = 2*time.Second, 5*time.Second
	// A reader as slow as "bjobs | less" must not have its stream reset.
	config.StreamCloseTimeout = 0
	config.LogOutput = io.Discard
	return config
}
