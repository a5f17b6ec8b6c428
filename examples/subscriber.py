"""Prints the start of each event. The server remembers its place, so after a stop it catches up.

Needs: pip install nats-py
"""

import asyncio
import json
import os

import nats


async def main() -> None:
    client = await nats.connect(os.environ.get("NATS_URL", "nats://127.0.0.1:4222"), max_reconnect_attempts=-1)
    starts = await client.jetstream().pull_subscribe("tubelet.event.*.*.start", "python-example", stream="TUBELET")
    while True:
        try:
            messages = await starts.fetch(timeout=2)
        except TimeoutError:
            continue
        for message in messages:
            event = json.loads(message.data)
            print(event["action"], "on", event["camera"], event.get("clip", ""), flush=True)
            await message.ack()  # after the work: without an ack, a message comes again


asyncio.run(main())
