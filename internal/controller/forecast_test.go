package controller

import (
	"testing"
	"testing/synctest"
	"time"

	"basalt/api"
	"basalt/internal/sim"
)

// forecaster asks for forecasts that take a set time, on a virtual clock.
type forecaster struct {
	forecasts
	t     *testing.T
	takes time.Duration
}

func (f *forecaster) ask(turn uint64) *sim.Forecast {
	entry := &api.EntryName{Turn: turn}
	return f.get(f.t.Context(), entry, func(made *forecasting) {
		time.Sleep(f.takes)
		made.entry, made.forecast = entry, new(sim.Forecast)
	})
}

func TestAQuickForecastLastsUntilAChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &forecaster{t: t, takes: time.Millisecond}
		first := f.ask(1)
		if first == nil || f.ask(1) != first {
			t.Error("it is not shared while nothing changes")
		}
		second := f.ask(2)
		if second == first {
			t.Error("it outlives a change")
		}
		if time.Sleep(unchangedForecastLife); f.ask(2) == second {
			t.Error("it outlives the load that it saw")
		}
	})
}

func TestASlowForecastIsReused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, later := &forecaster{t: t, takes: time.Second}, &api.EntryName{Turn: 2}
		go f.ask(1)
		if synctest.Wait(); f.atHand(later) != nil {
			t.Error("one that is under way is at hand")
		}
		began := time.Now()
		first := f.ask(2)
		if first == nil || time.Since(began) != f.takes || f.atHand(later) != first {
			t.Errorf("the one under way is not shared: the answer takes %s", time.Since(began))
		}
		if time.Sleep((slowForecastReuse - 2) * f.takes); f.ask(3) != first {
			t.Error("it is not reused after a change")
		}
		if time.Sleep(f.takes); f.ask(3) == first {
			t.Error("it is reused for ever")
		}
	})
}
