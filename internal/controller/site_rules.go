package controller

import (
	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

func applicationRecords(view *cluster.State, names []string, inSlots bool) ([]*api.ApplicationRecord, error) {
	profiles, err := pickNamed(view.Config.Applications, names,
		func(a *config.Application) string { return a.Name }, "No such application profile")
	var records []*api.ApplicationRecord
	for _, a := range profiles {
		totals := view.Totals(cluster.Account{Kind: cluster.ByApplication, Name: a.Name})
		records = append(records, &api.ApplicationRecord{
			Name: a.Name, Description: a.Description, IsDefault: a.Name == view.Config.Params.DefaultApplication,
			Tasks: occupancy(totals.Tasks, totals.Slots, inSlots), Rules: rulesRecord(&a.Rules),
			EstimateSeconds: int64(a.Estimate.Duration.Seconds()), Rerunnable: a.Rerunnable,
			Cwd: a.Cwd, Variables: a.Variables, ClosedBecause: a.ClosedBecause,
			ReservedSlots: reservedSlots(view, func(job *api.Job) bool { return job.Application == a.Name }),
		})
	}
	return records, err
}

func rulesRecord(r *config.Rules) *api.RulesRecord {
	control := func(c config.JobControl) string {
		if c.Signal != 0 {
			return "SIG" + c.Signal.Name()
		}
		return c.Command
	}
	record := &api.RulesRecord{
		Defaults: limitsRecord(r, defaultSide), Maxima: limitsRecord(r, maximumSide),
		MinTasks: uint32(r.Tasks.Min), DefaultTasks: uint32(r.Tasks.Default), MaxTasks: uint32(r.Tasks.Max),
		Requirement: r.RequirementText, PreExec: r.PreExec, PostExec: r.PostExec, Starter: r.Starter,
		Suspend: control(r.Suspend), Resume: control(r.Resume), Terminate: control(r.Terminate),
		RequeueCodes: r.RequeueCodes, MaxRequeues: uint32(r.MaxRequeues),
		MaxPreExecTries: uint32(r.MaxPreExecTries), ExitAfterPreExecTries: r.ExitAfterPreExecTries,
		WarningSignal: r.WarningSignal.Name(), WarningSeconds: int64(r.WarningTime.Seconds()),
	}
	if r.CoreLimit != nil {
		record.Maxima.Process.CoreBytes = new(int64(*r.CoreLimit))
	}
	return record
}

// limitSide is one of the two values of a config.Range.
type limitSide bool

const (
	defaultSide limitSide = false
	maximumSide limitSide = true
)

func sideOf[T any](limit config.Range[T], side limitSide) T {
	if side == maximumSide {
		return limit.Max
	}
	return limit.Default
}

func limitsRecord(r *config.Rules, side limitSide) *api.LimitsRecord {
	return &api.LimitsRecord{
		RunSeconds:  int64(sideOf(r.RunLimit, side).Duration.Seconds()),
		MemoryBytes: int64(sideOf(r.MemoryLimit, side)),
		Process: &api.Limits{
			CpuSeconds: int64(sideOf(r.CPULimit, side).Duration.Seconds()),
			SwapBytes:  int64(sideOf(r.SwapLimit, side)),
			StackBytes: int64(sideOf(r.StackLimit, side)),
			DataBytes:  int64(sideOf(r.DataLimit, side)),
			FileBytes:  int64(sideOf(r.FileLimit, side)),
			Processes:  uint32(sideOf(r.ProcessLimit, side)),
			Threads:    uint32(sideOf(r.ThreadLimit, side)),
		},
	}
}
