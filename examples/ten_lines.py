"""A whole client, with only pyzmq and msgpack: python ten_lines.py tcp://127.0.0.1:5555"""

import sys

import msgpack
import zmq

socket = zmq.Context().socket(zmq.REQ)
socket.connect(sys.argv[1])
steps = [{"op": "act", "step": n, "percept": {"x": x}} for n, x in enumerate([3, 1, 0, 2])]
for request in [*steps, {"op": "end"}]:
    socket.send(msgpack.packb({"episode": "walk", **request}))
    print(msgpack.unpackb(socket.recv()))
