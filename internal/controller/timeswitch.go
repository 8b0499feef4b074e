package controller

import (
	"log/slog"
	"time"

	"basalt/api"
	"basalt/internal/lsf/config"
)

func (t *turn) localTime() time.Time { return t.now.In(t.state.Zone) }

// switchByTime records the stored files again if other branches of #if time() have come into force.
func (t *turn) switchByTime() {
	if t.now < t.badSwitchUntil {
		return
	}
	var event *api.Event
	if event, t.nextSwitch = t.state.TimeSwitch(t.now); event == nil {
		return
	}
	// Every combination was checked, but by the clock of the controller that led then, which may be in another zone.
	if _, report := config.Load(t.state.ConfigFiles(), t.localTime()); len(report.Errors) > 0 {
		slog.Error("the branches of #if time() that apply now do not load, so the earlier ones stay", "cause", report.Errors[0].String())
		t.badSwitchUntil = t.now.Add(time.Minute)
		t.nextSwitch = t.badSwitchUntil
		return
	}
	slog.Info("switching the configuration by #if time()")
	t.adoptConfiguration(event)
}
