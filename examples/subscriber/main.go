// Subscriber prints the start of each event. The server remembers its place, so after a stop it catches up.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func main() {
	nc, err := nats.Connect(cmp.Or(os.Getenv("NATS_URL"), nats.DefaultURL), nats.MaxReconnects(-1))
	check(err)
	js, err := jetstream.New(nc)
	check(err)
	consumer, err := js.CreateOrUpdateConsumer(context.Background(), "TUBELET", jetstream.ConsumerConfig{
		Durable:       "go-example",
		FilterSubject: "tubelet.event.*.*.start",
	})
	check(err)
	_, err = consumer.Consume(func(m jetstream.Msg) {
		var event struct{ Camera, Action, Clip string }
		check(json.Unmarshal(m.Data(), &event))
		fmt.Println(event.Action, "on", event.Camera, event.Clip)
		check(m.Ack()) // after the work: without an ack, a message comes again
	})
	check(err)
	select {}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
