package sched

import (
	"basalt/internal/cluster"
)

// line is the jobs of a class in order of dispatch, as a treap in which each node knows the least memory below it.
// So the first job that needs less than some amount is found without looking at those before it.
type line struct {
	job         *lane
	left, right *line
	least       cluster.Amount
}

// weight is a fixed scramble of a serial number, which balances the tree without randomness.
func (l *line) weight() uint64 {
	x := uint64(l.job.serial) * 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0xd6e8feb86659fd93
}

func (l *line) updated() *line {
	l.least = l.job.need.rank()
	if l.left != nil {
		l.least = min(l.least, l.left.least)
	}
	if l.right != nil {
		l.least = min(l.least, l.right.least)
	}
	return l
}

// split parts the line into the jobs before one, and the rest.
func (l *line) split(at *lane) (before, rest *line) {
	switch {
	case l == nil:
		return nil, nil
	case l.job.compare(at.standing) < 0:
		l.right, rest = l.right.split(at)
		return l.updated(), rest
	}
	before, l.left = l.left.split(at)
	return before, l.updated()
}

// join returns the line followed by another of later jobs.
func (l *line) join(later *line) *line {
	switch {
	case l == nil:
		return later
	case later == nil:
		return l
	case l.weight() > later.weight():
		l.right = l.right.join(later)
		return l.updated()
	}
	later.left = l.join(later.left)
	return later.updated()
}

func (l *line) with(job *lane) *line {
	before, rest := l.split(job)
	return before.join((&line{job: job}).updated()).join(rest)
}

func (l *line) without(job *lane) *line {
	switch {
	case l.job == job:
		return l.left.join(l.right)
	case job.compare(l.job.standing) < 0:
		l.left = l.left.without(job)
	default:
		l.right = l.right.without(job)
	}
	return l.updated()
}

// firstBelow finds the earliest job whose memory ranks below a ceiling.
func (l *line) firstBelow(ceiling cluster.Amount) *lane {
	switch {
	case l == nil || l.least >= ceiling:
		return nil
	case l.left != nil && l.left.least < ceiling:
		return l.left.firstBelow(ceiling)
	case l.job.need.rank() < ceiling:
		return l.job
	}
	return l.right.firstBelow(ceiling)
}
