package sched

import (
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// line is the jobs of a class in order of arrival, as a treap in which each node knows the least memory below it.
// So the first job that needs less than some amount is found without looking at those before it.
type line struct {
	job         *waitingJob
	left, right *line
	least       cluster.Amount
}

// weight is a fixed scramble of the ID, which balances the tree without randomness.
func weight(id lsf.JobID) uint64 {
	x := uint64(id) * 0x9e3779b97f4a7c15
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

// split parts the line into the jobs before an ID, and the rest.
func (l *line) split(id lsf.JobID) (before, rest *line) {
	switch {
	case l == nil:
		return nil, nil
	case l.job.id < id:
		l.right, rest = l.right.split(id)
		return l.updated(), rest
	}
	before, l.left = l.left.split(id)
	return before, l.updated()
}

// join returns the line followed by another of later jobs.
func (l *line) join(later *line) *line {
	switch {
	case l == nil:
		return later
	case later == nil:
		return l
	case weight(l.job.id) > weight(later.job.id):
		l.right = l.right.join(later)
		return l.updated()
	}
	later.left = l.join(later.left)
	return later.updated()
}

func (l *line) with(job *waitingJob) *line {
	before, rest := l.split(job.id)
	return before.join((&line{job: job}).updated()).join(rest)
}

func (l *line) without(job *waitingJob) *line {
	before, rest := l.split(job.id)
	_, after := rest.split(job.id + 1)
	return before.join(after)
}

// firstBelow finds the earliest job whose memory ranks below a ceiling.
func (l *line) firstBelow(ceiling cluster.Amount) *waitingJob {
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
