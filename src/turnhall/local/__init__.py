"""The local hall: Redis, the services and a worker, running for as long as a command needs them.

A command joins through `joining`. The first one starts the `supervisor`, which lives while any
command holds a connection to it. A killed command is then no different from one that has left.
"""
