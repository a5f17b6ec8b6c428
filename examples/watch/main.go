// Watch prints the falls in a camera's stream or a file.
package main

import (
	"context"
	"log"
	"os"

	"tubelet/event"
	"tubelet/infer/action"
	"tubelet/watch"
)

func main() {
	show := func(e event.Event) { log.Println(e.Camera, e.Action, e.Type, e.Score) }
	if err := watch.Run(context.Background(), os.Args[1], []action.Action{{Name: action.Fall}}, show); err != nil {
		log.Fatal(err)
	}
}
