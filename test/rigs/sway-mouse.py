"""Plugs an idle virtual mouse into a headless compositor, whose windows ignore the pointer while the seat has none."""
import os
import socket
import struct

DISPLAY, REGISTRY, MANAGER, MOUSE = 1, 2, 3, 4
WANTED = b'zwlr_virtual_pointer_manager_v1\0'

connection = socket.socket(socket.AF_UNIX)
connection.connect(os.path.join(os.environ['XDG_RUNTIME_DIR'], os.environ['WAYLAND_DISPLAY']))
events = connection.makefile('rb')


def send(target, opcode, body):
    connection.sendall(struct.pack('II', target, (len(body) + 8) << 16 | opcode) + body)


send(DISPLAY, 1, struct.pack('I', REGISTRY))
while header := events.read(8):
    sender, word = struct.unpack('II', header)
    event = events.read((word >> 16) - 8)
    if sender == REGISTRY and WANTED in event:
        send(REGISTRY, 0, event[:-4] + struct.pack('II', 1, MANAGER))
        send(MANAGER, 0, struct.pack('II', 0, MOUSE))
