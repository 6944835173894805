"""Programs that are timed, each in a process of its own.

Each takes a JSON object as its argument and prints one as its last line. Those named after a peer
run in the peers' environment, and import nothing of scionmt's.
"""
