"""State replication: the server sends what each client may see, and a client predicts its actor."""
