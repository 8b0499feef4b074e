package resreq

import "slices"

// Over lays a job's requirement over that of its application profile, which may be nil.
func (r *Requirement) Over(profile *Requirement) *Requirement {
	if profile == nil {
		return r
	}
	both := *r
	both.profile = profile
	return &both
}

func (r *Requirement) isEmpty() bool {
	return len(r.selections)+len(r.order)+len(r.usage)+len(r.span.items)+len(r.same)+len(r.choices) == 0 && r.units == nil
}

// stack is what each level asks for, the one whose word counts most first.
type stack [levels]*Requirement

const (
	jobLevel = iota
	profileLevel
	queueLevel
	levels
)

var nothing Requirement

// stackOf drops a compound or alternative string that has any requirement above it.
func stackOf(job, queue *Requirement) stack {
	s := stack{jobLevel: job, queueLevel: queue}
	if job != nil {
		s[profileLevel] = job.profile
	}
	covered := false
	for level, r := range s {
		if r == nil || covered && r.choices != nil {
			s[level] = &nothing
		}
		covered = covered || !s[level].isEmpty()
	}
	return s
}

func originOf(level int) Origin {
	if level == queueLevel {
		return FromQueue
	}
	return FromJob
}

// first returns the highest level that has something, or else an empty requirement.
func (s *stack) first(has func(*Requirement) bool) *Requirement {
	if level := slices.IndexFunc(s[:], has); level >= 0 {
		return s[level]
	}
	return &nothing
}

// braced finds the level that is a compound or alternative string.
func (s *stack) braced() (level int, found bool) {
	level = slices.IndexFunc(s[:], func(r *Requirement) bool { return r.choices != nil })
	return level, level >= 0
}

// usageForms is how many alternatives the merged rusage has.
func (s *stack) usageForms() int {
	return max(1, s.first(func(r *Requirement) bool { return r.usageForms > 0 }).usageForms)
}

// withPart puts one term of a choice in the place of the string that it is from. The terms of a compound string
// are meant to differ, so the other levels' same[] does not bind them.
func (s stack) withPart(level int, of *choice, part *Requirement) stack {
	for i, r := range s {
		if len(of.parts) > 1 && len(r.same) > 0 {
			s[i] = new(*r)
			s[i].same = nil
		}
	}
	s[level] = new(*part)
	s[level].same = slices.Concat(part.same, of.same)
	return s
}
