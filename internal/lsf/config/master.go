package config

// Master is the host that LSF would manage the cluster from: the first of LSF_MASTER_LIST that it has, else its
// first host. It is nil if the cluster has no host.
func (c *Config) Master() *Host {
	for _, name := range c.Masters {
		if host, found := c.Host(name); found {
			return host
		}
	}
	if len(c.Hosts) == 0 {
		return nil
	}
	return c.Hosts[0]
}

// Meets reports whether two choices have a host in common.
func (h HostChoice) Meets(other HostChoice) bool {
	for index, level := range h.Level {
		if level != Excluded && other.Level[index] != Excluded {
			return true
		}
	}
	return false
}
