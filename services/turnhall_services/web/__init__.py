"""The web site and its JSON API. It knows the hall only through gRPC, and keeps no sessions."""
