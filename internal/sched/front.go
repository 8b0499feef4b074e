package sched

import "basalt/internal/cluster"

// point is the two quantities by which the jobs of a shape differ. If one does not fit, none that is as large in both does.
type point struct {
	memory cluster.Amount
	time   int64
}

// front is the least points of a set, by rising memory and so by falling time.
type front []point

// reaches reports whether the set has a point that is no larger than this one.
func (f front) reaches(p point) bool {
	for _, q := range f {
		if q.memory > p.memory {
			return false
		}
		if q.time <= p.time {
			return true
		}
	}
	return false
}

// corner is no larger than any point of a front that is not empty.
func (f front) corner() point { return point{f[0].memory, f[len(f)-1].time} }

// merged is the front of two sets together, built in a buffer.
func merged(into, a, b front) front {
	into = into[:0]
	for len(a)+len(b) > 0 {
		var next point
		if len(b) == 0 || len(a) > 0 && (a[0].memory < b[0].memory || a[0].memory == b[0].memory && a[0].time <= b[0].time) {
			next, a = a[0], a[1:]
		} else {
			next, b = b[0], b[1:]
		}
		if len(into) == 0 || next.time < into[len(into)-1].time {
			into = append(into, next)
		}
	}
	return into
}

func (f front) with(p point) front { return merged(make(front, 0, len(f)+1), f, front{p}) }

// maxFront bounds the cost of a set in which no point is smaller than another.
const maxFront = 48

// coarsened puts corners in the place of pairs, so the front still reaches all that it did.
func (f front) coarsened() front {
	for len(f) > maxFront {
		for i := 0; i < len(f); i += 2 {
			f[i/2] = f[i:min(i+2, len(f))].corner()
		}
		f = f[:(len(f)+1)/2]
	}
	return f
}
