#!/usr/bin/python3
"""An adapter for h11. To test another parser, copy this file and replace read_stream."""
import itertools
import sys

import h11


def ask(connection, request):
    method, _, upgrade = request.partition("+")
    fields = [("Host", "a")] + [("Upgrade", "x")] * bool(upgrade)
    connection.send(h11.Request(method=method, target="/", headers=fields))
    connection.send(h11.EndOfMessage())


def read_stream(stream, requests):
    """Yields the reply's words for each message. `requests` is empty if the stream holds them."""
    connection = h11.Connection(h11.CLIENT if requests else h11.SERVER)
    connection.receive_data(stream)
    connection.receive_data(b"")

    def ok(start, body):
        return f"ok {start} end={len(stream) - len(connection.trailing_data[0])} body={body.hex()}"

    for request in itertools.cycle(requests or [None]):
        if request:
            ask(connection, request)
        start, body = "", bytearray()
        while not isinstance(event := connection.next_event(), h11.EndOfMessage):
            if isinstance(event, h11.Request):
                start = f"method={event.method.hex()} target={event.target.hex()}"
            elif isinstance(event, h11.Data):
                body += event.data
            elif isinstance(event, (h11.Response, h11.InformationalResponse)):
                start = f"status={event.status_code}"
                if event.status_code < 200 or connection.their_state is h11.SWITCHED_PROTOCOL:
                    yield ok(start, b"")
            else:
                return  # The stream is over, or is no longer HTTP.
        yield ok(start, body)
        if not request:  # h11 reads on only after an answer. This one declines any switch.
            connection.send(h11.Response(status_code=400, headers=[("Content-Length", "0")]))
            connection.send(h11.EndOfMessage())
        if connection.their_state is not h11.DONE or not connection.trailing_data[0]:
            return
        connection.start_next_cycle()


print(f"parser h11/{h11.__version__}", flush=True)
for line in sys.stdin:
    number, _direction, stream, *requests = line.split()
    words = [number]
    try:
        for message in read_stream(bytes.fromhex(stream), requests):
            words.append(message)
    except h11.RemoteProtocolError as error:  # An early end is one too.
        words.append("refused error=" + str(error).encode().hex())
    print(" ".join(words), flush=True)
