"""Runs the referee and the coordinator as a gRPC server, with its health and metrics."""
