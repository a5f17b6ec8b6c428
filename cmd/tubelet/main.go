// Tubelet recognises actions in camera streams and publishes them as events on NATS.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"tubelet/internal/teach"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Run        runCommand        `cmd:"" help:"Watch files, streams or a webcam; publish events and print them."`
	Demo       demoCommand       `cmd:"" help:"Show the webcam with live labels, in the browser."`
	Classify   classifyCommand   `cmd:"" help:"Give one answer for each video."`
	Teach      teachCommand      `cmd:"" help:"Learn actions from folders of videos."`
	Train      trainCommand      `cmd:"" help:"Train MgMViT on folders of videos."`
	Eval       evalCommand       `cmd:"" help:"Score a set-up on folders of labelled videos."`
	Events     eventsCommand     `cmd:"" help:"Follow or replay events from NATS."`
	Status     statusCommand     `cmd:"" help:"Show a cluster's workers and their cameras."`
	Check      checkCommand      `cmd:"" help:"Try the configuration, every camera, FFmpeg, the model and NATS; say what to fix."`
	Bench      benchCommand      `cmd:"" help:"Find how many cameras this machine holds."`
	Completion completionCommand `cmd:"" help:"Print a completion script for a shell."`
}

// usageError is a wrong call or configuration.
type usageError struct{ error }

func main() {
	tuneRuntime()
	ctx := untilSignal()
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))

	err := execute(ctx, os.Args[1:])
	if err == nil {
		return
	}
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(os.Stderr, "tubelet:", strings.TrimSpace(line))
	}
	if errors.As(err, new(usageError)) {
		os.Exit(2)
	}
	os.Exit(1)
}

// untilSignal returns a context that ends when the program is asked to stop. A second Ctrl-C or SIGTERM kills it.
func untilSignal() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		signal.Ignore(syscall.SIGHUP) // a terminal that closes sends it twice
		stop()
	})
	return ctx
}

func execute(ctx context.Context, args []string) error {
	parser := kong.Must(new(commands), kong.Name("tubelet"), kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{"temporal": teach.Choices(), "version": version()}, kong.Description("Recognise actions in camera streams and publish them as events on NATS."))
	call, err := parser.Parse(args)
	if err != nil {
		return usageError{fmt.Errorf("%w; see tubelet --help", err)}
	}
	return call.Run()
}

func tuneRuntime() {
	// Packets must not wait for the model's threads to be preempted.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	// The heap is mostly weights and pixels, which hold no pointers, so collecting often is cheap.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(20)
	}
}
