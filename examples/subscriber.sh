#!/bin/sh
# Prints the start of each event, with the nats command. The server remembers its place, so after a stop it catches up.
set -e
nats consumer add TUBELET shell-example --filter 'tubelet.event.*.*.start' --pull --defaults >/dev/null
while true; do
	nats consumer next TUBELET shell-example --raw --timeout 2s 2>/dev/null || sleep 0.2
done
