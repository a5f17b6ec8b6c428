// Package publish delivers action events to NATS JetStream and reads them back.
//
// A [Publisher] writes each event to an outbox and returns; one goroutine moves
// the outbox to the stream, in order and once, whenever the server can be
// reached. The server is embedded unless [Options] names another. [Follow] is
// the reading side.
package publish
