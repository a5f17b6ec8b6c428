package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"tubelet/event"
	"tubelet/internal/sink"
	"tubelet/internal/terminal"
)

// outliveOutput makes writing to a closed pipe an error, and not the end of the program.
func outliveOutput() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// detachLog puts the log behind a queue, as a pipe that nobody reads must not hold the cameras up.
func detachLog() (*sink.Log, *slog.Logger) {
	stderr := sink.NewLog(os.Stderr)
	slog.SetDefault(slog.New(slog.NewTextHandler(stderr, nil)))
	return stderr, slog.Default()
}

func printResult(r fmt.Stringer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	_, err := fmt.Print(r)
	return err
}

// printEvent gives people a line for each start and end, and programs one for each message.
func printEvent(e event.Event, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(e)
	}
	if e.Type == event.Update {
		return nil
	}
	at, offset, rest := e.StartedAt, e.StartS, fmt.Sprintf("score %.2f", e.Score)
	if e.Type == event.End {
		at, offset = e.EndedAt, e.EndS
		rest = fmt.Sprintf("peak %.2f, %.1f s, %s", e.Peak, e.EndedAt.Sub(e.StartedAt).Seconds(), e.Reason)
	}
	when := at.Local().Format(time.DateTime)
	if offset != nil {
		when = fmt.Sprintf("%7.2f s", *offset)
	}
	where := e.Camera
	if e.Zone != "" {
		where += "/" + e.Zone
	}
	_, err := fmt.Printf("%s  %s  %-5s  %s  (%s)\n", when, terminal.Safe(where), e.Type, terminal.Safe(e.Action), rest)
	return err
}
