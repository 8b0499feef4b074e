package controller

import (
	"context"
	"iter"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/sim"
)

const (
	// fewJobs take a few milliseconds to forecast.
	fewJobs = 100
	// quickForecast is the longest that a forecast may take and still be made anew after each change.
	quickForecast = 250 * time.Millisecond
	// slowForecastReuse is how many times the time that it took a slower one is used for, whatever changes.
	slowForecastReuse = 10
	// unchangedForecastLife bounds the use of one after which nothing was logged, since load is not.
	unchangedForecastLife = time.Second
)

// forecasts makes one at a time, off the turn, and shares it between all who ask.
type forecasts struct {
	mu     sync.Mutex
	latest *forecasting
}

type forecasting struct {
	began time.Time
	done  chan struct{}
	// These are set once it is done.
	took     time.Duration
	entry    *api.EntryName
	forecast *sim.Forecast
}

// serves reports whether one that is done answers a question that was asked after an entry.
func (f *forecasting) serves(entry *api.EntryName, asked time.Time) bool {
	age := asked.Sub(f.began)
	return age <= 0 || f.took > quickForecast && age < slowForecastReuse*f.took ||
		age < unchangedForecastLife && f.entry.EqualVT(entry)
}

// forecast returns nil if there is none to be had. For a caller who has not asked for one by name, it makes one only
// where that costs next to nothing.
func (r *reign) forecast(view *cluster.State, wanted bool) *sim.Forecast {
	unfinished := 0
	for _, totals := range view.Accounts(cluster.ByQueue) {
		unfinished += totals.Jobs.Unfinished()
	}
	if !wanted && unfinished > fewJobs {
		return r.forecasts.atHand(view.LastEntry)
	}
	return r.forecasts.get(r.ctx, view.LastEntry, r.foresee)
}

func (r *reign) foresee(f *forecasting) {
	if state, err := r.store.Fork(); err == nil {
		f.entry, f.forecast = state.LastEntry, sim.Foresee(state, now())
	}
}

// atHand returns the latest if that is done and serves.
func (fs *forecasts) atHand(entry *api.EntryName) *sim.Forecast {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if f := fs.latest; f != nil {
		select {
		case <-f.done:
			if f.serves(entry, time.Now()) {
				return f.forecast
			}
		default:
		}
	}
	return nil
}

func (fs *forecasts) get(ctx context.Context, entry *api.EntryName, foresee func(*forecasting)) *sim.Forecast {
	asked := time.Now()
	for f := fs.after(nil, foresee); ; f = fs.after(f, foresee) {
		select {
		case <-f.done:
			if f.serves(entry, asked) {
				return f.forecast
			}
		case <-ctx.Done():
			return nil
		}
	}
}

// after returns the latest, and begins another if that is the stale one.
func (fs *forecasts) after(stale *forecasting, foresee func(*forecasting)) *forecasting {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.latest == stale {
		fs.latest = &forecasting{began: time.Now(), done: make(chan struct{})}
		go fs.latest.run(foresee)
	}
	return fs.latest
}

func (f *forecasting) run(foresee func(*forecasting)) {
	defer func() {
		// It has changed only its own fork, and a question must not bring the leader down.
		if fault := recover(); fault != nil {
			slog.Error("a forecast failed", "fault", fault, "stack", string(debug.Stack()))
		}
		f.took = time.Since(f.began)
		close(f.done)
	}()
	foresee(f)
}

// starts yields the parts of a span of like elements, each with its estimated start if the query wants that.
func (l *listing) starts(job *cluster.Job, span cluster.Span, element cluster.Element) iter.Seq2[cluster.Span, cluster.Time] {
	if element.State == api.JobState_PEND && (l.Estimates || l.Details && l.Reasons) && l.forecast() != nil {
		return l.forecast().ExpectedStarts(l.filter.state, job, span, l.now)
	}
	return func(yield func(cluster.Span, cluster.Time) bool) { yield(span, 0) }
}
