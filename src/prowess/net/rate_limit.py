"""Rate limiting for client messages."""


class TokenBucket:
    """Rate limiter that adds `refill_rate` tokens per second, up to `capacity`."""

    def __init__(self, refill_rate: float, capacity: float) -> None:
        self._refill_rate = refill_rate
        self._capacity = capacity
        self._token_count = capacity
        self._last_refill_time = 0.0

    def try_consume_token(self, now: float) -> bool:
        """Refill up to `now`, in seconds. Return False if no token is available."""
        new_tokens = (now - self._last_refill_time) * self._refill_rate
        self._token_count = min(self._capacity, self._token_count + new_tokens)
        self._last_refill_time = now
        if self._token_count < 1:
            return False
        self._token_count -= 1
        return True
