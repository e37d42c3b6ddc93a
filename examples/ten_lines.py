"""A whole client, with only pyzmq and msgpack: python ten_lines.py tcp://127.0.0.1:5555"""

from sys import argv

import msgpack
import zmq

(socket := zmq.Context().socket(zmq.REQ)).connect(argv[1])
socket.send(msgpack.packb({"op": "hello"}))
features = msgpack.unpackb(socket.recv())["features"]
for step, op in enumerate(["act", "act", "act", "end"]):
    percept = dict.fromkeys(features, 3 * step)  # where a game would look around
    socket.send(msgpack.packb({"op": op, "episode": "walk", "step": step, "percept": percept}))
    print(msgpack.unpackb(socket.recv()))
